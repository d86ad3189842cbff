use candela_scene::{Pixels, load_environment};
use glam::Vec3;
use image::{DynamicImage, RgbImage};

use crate::{Folder, ROOM_OBJ};

#[test]
fn every_format_gives_the_same_linear_colour() {
    let folder = Folder::new();
    for extension in ["png", "jpg", "tga", "bmp", "tiff", "webp"] {
        let path = folder.path(&format!("a.{extension}"));
        RgbImage::from_pixel(8, 4, [255, 128, 0].into()).save(&path).unwrap();
        let map = load_environment(&path).unwrap();
        assert_eq!((map.width, map.height), (8, 4));
        assert!(map.pixels[0].abs_diff_eq(Vec3::new(1.0, 0.216, 0.0), 0.02), "{extension}");
    }
    image::Rgb32FImage::from_pixel(8, 4, [4.0, 0.5, 0.0].into()).save(folder.path("a.hdr")).unwrap();
    assert_eq!(load_environment(&folder.path("a.hdr")).unwrap().pixels[0], Vec3::new(4.0, 0.5, 0.0));
}

#[test]
fn bad_radiance_is_cleaned() {
    let folder = Folder::new();
    let pixel = |_, y| if y == 0 { (-0.1, f32::NAN, f32::INFINITY) } else { (1.0, 2.0, 3.0_f32) };
    exr::prelude::write_rgb_file::<f32, f32, f32>(folder.path("a.exr"), 1, 2, pixel).unwrap();
    let map = load_environment(&folder.path("a.exr")).unwrap();
    assert_eq!(map.pixels, [Vec3::new(0.0, 0.0, 65504.0), Vec3::new(1.0, 2.0, 3.0)]);
}

#[test]
fn a_declared_size_past_the_limit_is_refused() {
    let folder = Folder::new();
    let path = folder.write("a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 30000 +X 30000\n");
    assert!(load_environment(&path).unwrap_err().to_string().contains("30000x30000 is past the limit"));
}

#[test]
fn textures_keep_their_depth_whatever_their_extension() {
    let folder = Folder::new();
    let pixels = |image: DynamicImage, format| {
        image.save_with_format(folder.path("tile.png"), format).unwrap();
        folder.load("room.obj", ROOM_OBJ).unwrap().images.remove(0).pixels
    };
    assert!(matches!(pixels(DynamicImage::new_luma8(2, 2), image::ImageFormat::Png), Pixels::Gray8(_)));
    assert!(matches!(pixels(DynamicImage::new_rgb8(2, 2), image::ImageFormat::Jpeg), Pixels::Rgba8(_)));
    assert!(matches!(pixels(DynamicImage::new_rgb16(2, 2), image::ImageFormat::Tiff), Pixels::Rgba16(_)));
}
