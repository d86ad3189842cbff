//! The sizes and offsets that OptiX 8.0 has on 64-bit systems.

use std::mem::offset_of;

use super::sys::*;

macro_rules! assert_layout {
    ($name:ty, $size:literal $(, $($field:ident).+ = $offset:literal)*) => {
        assert_eq!(size_of::<$name>(), $size, stringify!($name));
        $(assert_eq!(offset_of!($name, $($field).+), $offset, stringify!($name, $($field).+));)*
    };
}

#[test]
fn of_pipelines() {
    assert_layout!(ContextOptions, 24, listener = 8, log_level = 16, validation = 20);
    assert_layout!(ModuleOptions, 40, optimisation = 4, debugging = 8, unused = 16);
    assert_layout!(PipelineOptions, 40, graphs = 4, payload_words = 8, attribute_words = 12);
    assert_layout!(PipelineOptions, 40, exceptions = 16, parameters_name = 24, primitives = 32);
    assert_layout!(LinkOptions, 4);
    assert_layout!(GroupOptions, 8);
    assert_layout!(Entry, 16, name = 8);
    assert_layout!(GroupDescription, 56, entries = 8);
    assert_layout!(StackSizes, 28, miss = 4, closest_hit = 8, any_hit = 12, intersection = 16);
    assert_layout!(Record, 32);
    assert_layout!(BindingTable, 64, exception = 8, misses = 16, misses.stride = 24, misses.count = 28);
    assert_layout!(BindingTable, 64, hit_groups = 32, callables = 48);
}

#[test]
fn of_trees() {
    assert_layout!(BuildOptions, 20, operation = 4);
    assert_layout!(BuildInput, 1032, of = 8, of.instances.count = 16, of.instances.stride = 20);
    assert_layout!(BuildInput, 1032, of.triangles.vertex_count = 16, of.triangles.vertex_format = 20);
    assert_layout!(BuildInput, 1032, of.triangles.vertex_stride = 24, of.triangles.flags = 64);
    assert_layout!(BuildInput, 1032, of.triangles.record_count = 72, of.triangles.first_primitive = 96);
    assert_layout!(BuildSizes, 24, scratch = 8, scratch_to_refit = 16);
    assert_layout!(Emission, 16, kind = 8);
    assert_layout!(Instance, 80, id = 48, first_record = 52, visibility = 56, flags = 60, tree = 64);
}

#[test]
fn of_the_denoiser() {
    use super::sys_denoiser::*;
    assert_layout!(Options, 12, has_normal = 4);
    assert_layout!(Image, 32, width = 8, height = 12, row_bytes = 16, pixel_bytes = 20, format = 24);
    assert_layout!(Guides, 192, normal = 32);
    assert_layout!(Layer, 104, output = 64, kind = 96);
    assert_layout!(Params, 32, share_of_input = 8, average_color = 16, has_last_output = 24);
    assert_layout!(Sizes, 56, scratch = 16, scratch_for_average_color = 32, scratch_for_intensity = 40);
}

#[test]
fn of_the_function_table() {
    assert_layout!(Functions, 384, error_text = 8, create_context = 16, destroy_context = 24);
    assert_layout!(Functions, 384, get_property = 32, create_module = 96, destroy_module = 120);
    assert_layout!(Functions, 384, create_groups = 144, destroy_group = 152, get_stack_sizes = 160);
    assert_layout!(Functions, 384, create_pipeline = 168, destroy_pipeline = 176, set_stack_size = 184);
    assert_layout!(Functions, 384, get_build_sizes = 192, build = 200, compact = 232);
    assert_layout!(Functions, 384, pack_record = 304, launch = 312);
    assert_layout!(Functions, 384, denoiser.create = 320, denoiser.get_sizes = 336, denoiser.invoke = 352);
    assert_layout!(Functions, 384, denoiser.measure_intensity = 360, denoiser.measure_average_color = 368);
}
