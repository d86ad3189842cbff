//! What users call a label: an image that is projected over a material, with a finish of its own.

use glam::{DVec3, Vec3};

use crate::parameter::{Domain, Field, Form, Group, MOST, declare};

const LENGTH: Form = Form::of(Domain::Number(0.0, MOST)).span(0.0, 1000.0).logarithmic();

const fn control(label: &'static str, form: Form) -> Form {
    form.control(Group::Apart, label)
}

declare! {
    /// It is placed in the file's coordinates, on the model as it was loaded, and then follows each object's edits.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Decal {
        /// Among `Scene::images`. Its alpha says where the label is.
        pub image: u32 = 0,
        /// Of the image's middle.
        pub position: DVec3 = DVec3::ZERO,
        /// Out of the surface there.
        pub facing: Vec3 = Vec3::Z,
        /// Towards the image's top.
        pub up: Vec3 = Vec3::Y,
    }

    pub const PARAMETERS: [Field<Decal, Form>] {
        /// Along the surface. The height follows from the image
        pub width: f32 = 1.0 => control("Width", LENGTH),
        /// Wraps it around a bottle of this radius. At 0 it is flat
        pub radius: f32 = 0.0 => control("Wrap radius", LENGTH),
        /// How far before and behind its place it reaches. At 0 that is found from its size
        pub depth: f32 = 0.0 => control("Depth", LENGTH),
        /// Multiplies the image
        pub base_color: Vec3 = Vec3::ONE => control("Colour", Form::COLOR),
        /// 1 is foil
        pub base_metalness: f32 = 0.0 => control("Metal", Form::SHARE),
        /// 0 is glossy, and 1 is matte
        pub specular_roughness: f32 = 0.5 => control("Roughness", Form::SHARE),
        /// At 0 it has no highlight
        pub specular_weight: f32 = 1.0 => control("Reflection", Form::SHARE),
        /// Multiplies the image's alpha
        pub geometry_opacity: f32 = 1.0 => control("Opacity", Form::SHARE),
    }
}
