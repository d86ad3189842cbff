//! Nodes that name an image, or that say how it lies.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::elements::{Element, category, scoped_attribute};
use super::graph::{Followed, Graph};
use super::signal::{Origin, Signal};
use crate::{Channel, LoadError, MapFile, files};

const MOST_REPEATS: f32 = 1e6;

pub(super) fn read<'a>(graph: &mut Graph<'a>, node: Element<'a>) -> Followed {
    let Some((name, port)) = graph.text(node, "file")? else { return graph.input(node, "default", None) };
    let spelling = [scoped_attribute(port, "fileprefix").unwrap_or_default(), name].concat();
    let first_tile = spelling.replace("<UDIM>", "1001").replace("<UVTILE>", "u1_v1");
    let folder = files::folder_of(graph.elements.path(port));
    let Some(path) = graph.finder.find(first_tile.as_bytes(), folder).filter(|path| path.is_file()) else {
        graph.warn(node, &format!("is left out, since {spelling:?} is missing"));
        return graph.input(node, "default", None);
    };
    if first_tile != spelling {
        graph.warn(node, "repeats its first tile, and the others are left out");
    }
    let channel = (node.attribute("type") == Some("float")).then_some(Channel::Red);
    let file = MapFile { channel, repeat: repeat(graph, node)?, ..MapFile::at(path) };
    Ok(Some(Signal::of(Origin::Image(file), 1.0)))
}

fn repeat<'a>(graph: &mut Graph<'a>, node: Element<'a>) -> Result<Vec2, LoadError> {
    let uvs = graph.input(node, "texcoord", None)?.filter(|it| it.origin == Origin::Uvs);
    let (shift, stretch) = uvs.map_or((Vec4::ZERO, Vec4::ONE), |uvs| (uvs.black, uvs.white - uvs.black));
    if shift.xy() != Vec2::ZERO || graph.constant(node, "uvoffset", 0.0)?.xy() != Vec2::ZERO {
        graph.warn(node, "lies without its offset");
    }
    let tiling = if category(node) == "hextiledimage" {
        graph.warn(node, "repeats in plain rows");
        graph.constant(node, "tiling", 1.0)?
    } else {
        graph.constant(node, "uvtiling", 1.0)? * graph.constant(node, "realworldtilesize", 1.0)?
            / graph.constant(node, "realworldimagesize", 1.0)?
    };
    let usable = |times: f32| if times.is_normal() { times.clamp(-MOST_REPEATS, MOST_REPEATS) } else { 1.0 };
    Ok((stretch * tiling).xy().map(usable))
}

pub(super) fn place<'a>(graph: &mut Graph<'a>, node: Element<'a>) -> Followed {
    if graph.constant(node, "rotate", 0.0)?.x != 0.0 {
        graph.warn(node, "does not turn its images");
    }
    let (scale, offset) = (graph.constant(node, "scale", 1.0)?, graph.constant(node, "offset", 0.0)?);
    let pivot = graph.constant(node, "pivot", 0.0)?;
    let uvs = graph.input(node, "texcoord", None)?.unwrap_or(Signal::of(Origin::Uvs, 1.0));
    Ok(Some(uvs.map(|uv| (uv - pivot) / scale - offset + pivot)))
}
