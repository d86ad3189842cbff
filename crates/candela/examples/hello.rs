//! Renders a golden pyramid to `hello.png`.

use candela::{Device, Material, Mesh, Renderer, Scene};

fn main() -> Result<(), candela::Error> {
    candela::serve_as_worker_if_asked();

    let mut gold = Material::matte([1.0, 0.77, 0.34]);
    gold.metallic = 1.0;
    gold.roughness = 0.4;
    let corners = vec![[-1., 0., -1.], [-1., 0., 1.], [1., 0., 1.], [1., 0., -1.], [0., 1.5, 0.]];
    let pyramid = Mesh::new(corners, vec![[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]], gold);

    let mut renderer = Renderer::new(Scene::from_meshes(&[pyramid])?, Device::Auto)?;
    renderer.set_size([640, 480]);
    renderer.render()?.save("hello.png")
}
