//! `candela render` when nothing goes wrong.

use std::fs;

use crate::support::{Finished, Radiance, SCENE, Studio, Test, has_card, tests};

pub const TESTS: &[Test] = tests![
    the_json_describes_the_render,
    the_same_command_gives_the_same_pixels,
    the_image_does_not_depend_on_the_bvh,
    ctrl_c_saves_what_there_is,
    a_noise_threshold_spares_clean_pixels,
    a_time_limit_ends_an_open_ended_render,
    the_doctor_finds_nothing_wrong,
];

pub const CPU_TESTS: &[Test] = tests![
    the_extension_picks_the_format,
    exposure_changes_a_png_and_never_an_exr,
    the_default_light_gives_way_only_to_a_real_lamp,
    a_point_light_follows_the_inverse_square_law,
    a_camera_aimed_by_flags_finds_its_own_up,
    each_flag_changes_the_picture,
    auto_says_why_it_takes_the_cpu,
    inspect_counts_what_was_read,
];

fn the_json_describes_the_render(studio: &Studio) {
    let json = studio.render("--spp=5").exits(0).json();
    assert!(json["device"].as_str().unwrap().starts_with(studio.device));
    assert_eq!(json["accelerator"], studio.accelerator);
    assert_eq!([&json["spp"], &json["resumed_spp"], &json["paths"]], [5, 0, 48 * 36 * 5]);
    assert!(json["rays"].as_u64() > json["paths"].as_u64());
    for key in ["load_seconds", "build_seconds", "render_seconds", "first_frame_seconds"] {
        assert!(json[key].as_f64().unwrap() > 0.0, "{key}");
    }
    assert_eq!([&json["warnings"], &json["faults"]], [&serde_json::json!([]); 2]);
    let image = studio.take_image();
    let [red, green, _] = image.at(24, 18);
    assert!(image.pixels.len() == 48 * 36 && red > 0.1 && red > 2.0 * green, "the pyramid is framed and lit");
}

fn the_same_command_gives_the_same_pixels(studio: &Studio) {
    let [first, second, other] =
        [1, 1, 2].map(|seed| studio.render_image(&format!("--seed={seed} --spp=37")));
    assert!(first.has_the_bits_of(&second));
    assert!(!first.has_the_bits_of(&other));
}

fn the_image_does_not_depend_on_the_bvh(studio: &Studio) {
    let [fast, quality] = ["fast", "quality"].map(|builder| {
        let json = studio.render(&format!("--bvh={builder}")).exits(0).json();
        (json["bvh"]["builder"].clone(), studio.take_image())
    });
    assert_eq!(fast.0 == quality.0, studio.accelerator == "optix", "only OptiX has one builder");
    assert!(fast.1.has_the_bits_of(&quality.1));
}

fn ctrl_c_saves_what_there_is(studio: &Studio) {
    let mut render = studio.start_render("--spp=1000000 --size=160x120");
    while !render.wait_for(" of rows ").contains("..120 ") {}
    let finished = render.press_ctrl_c().exits(130).says("partial image");
    assert!((1..1_000_000).contains(&finished.json()["spp"].as_u64().unwrap()));
    assert!(finished.faults().is_empty(), "the worker must outlive Ctrl-C");
    let (partial, whole) = (studio.take_image(), studio.render_image("--size=160x120"));
    assert!((partial.mean() / whole.mean() - 1.0).abs() < 0.05);
}

fn a_noise_threshold_spares_clean_pixels(studio: &Studio) {
    let flags = "--spp=128 --noise=0.05";
    let paths = studio.render(flags).exits(0).says("up to 128 spp").json()["paths"].as_u64().unwrap();
    assert!((48 * 36 * 16..48 * 36 * 100).contains(&paths), "{paths}");
    let adaptive = studio.take_image();
    assert!(adaptive.has_the_bits_of(&studio.render_image(&format!("{flags} --inject=illegal-address@21"))));
    assert!((adaptive.mean() / studio.render_image("--spp=128").mean() - 1.0).abs() < 0.03);
}

fn a_time_limit_ends_an_open_ended_render(studio: &Studio) {
    let json = studio.render("--spp=1000000 --size=160x120 --time=0.2").exits(0).json();
    let samples = json["spp"].as_u64().unwrap();
    assert!(samples < 1_000_000 && json["render_seconds"].as_f64().unwrap() >= 0.2);
    assert_eq!(json["paths"], samples * 160 * 120, "every pixel has the same number of samples");
}

fn the_doctor_finds_nothing_wrong(studio: &Studio) {
    let mut doctor = studio.command("doctor --json");
    if studio.device == "cpu" {
        doctor.env("CUDA_VISIBLE_DEVICES", "");
    }
    let json = Finished::from(doctor.output().unwrap()).exits(0).json();
    let status = |name: &str| {
        &json["checks"].as_array().unwrap().iter().find(|c| c["name"] == name).unwrap()["status"]
    };
    for name in ["cpu-render", "output-device", "worker"] {
        assert_eq!(status(name), "ok", "{name}");
    }
    for name in
        ["driver", "empty-launch", "render", "memory", "watchdog", "speed-software", "output-zero-copy"]
    {
        assert_eq!(status(name), if studio.device == "cpu" { "unavailable" } else { "ok" }, "{name}");
    }
    if studio.accelerator == "optix" {
        assert_eq!(["optix", "speed-optix"].map(status), ["ok"; 2]);
    }
}

fn the_extension_picks_the_format(studio: &Studio) {
    for (name, magic) in [("a.PNG", &b"\x89PNG"[..]), ("b.jpg", b"\xff\xd8"), ("c.Jpeg", b"\xff\xd8")] {
        studio.render(&format!("-o {name}")).exits(0);
        let bytes = fs::read(studio.path(name)).unwrap();
        assert!(bytes.starts_with(magic), "{name}");
        let image = image::load_from_memory(&bytes).unwrap().into_rgb8();
        let [red, green, _] = image.get_pixel(24, 18).0;
        assert!(image.dimensions() == (48, 36) && red > green + 30, "{name}");
    }
    assert_eq!(fs::read_dir(studio.path("")).unwrap().count(), 5, "no temporary file is left");
}

fn exposure_changes_a_png_and_never_an_exr(studio: &Studio) {
    assert!(studio.render_image("--exposure -2 --tone=srgb").has_the_bits_of(&studio.render_image("")));
    let [dark, plain] = ["-2", "0"].map(|stops| {
        studio.render(&format!("-o a.png --exposure {stops}")).exits(0);
        image::open(studio.path("a.png")).unwrap().into_rgb8().get_pixel(24, 18).0[0]
    });
    assert!(dark + 30 < plain);
}

fn the_default_light_gives_way_only_to_a_real_lamp(studio: &Studio) {
    let model = fs::read_to_string(studio.path(SCENE)).unwrap();
    studio.write("lamp.mtl", "newmtl lamp\nKe 20 20 20\n");
    let background_with_lamp = |side: f32| {
        let lamp = format!("mtllib lamp.mtl\nusemtl lamp\nv 0 3 0\nv {side} 3 0\nv 0 3 {side}\nf -3 -2 -1\n");
        studio.write(SCENE, model.clone() + &lamp);
        studio.render_image("").at(0, 0)[1]
    };
    assert!(background_with_lamp(0.01) > 0.01);
    assert_eq!(background_with_lamp(1.0), 0.0);
}

fn a_point_light_follows_the_inverse_square_law(studio: &Studio) {
    let view = "--eye=1.5,1,1.5 --target=1.5,0,1.5 --up=0,0,-1 --fov=1 --env=none --bounces=0";
    let image = studio.render_image(&format!("{view} --light=point:position=1.5,2,1.5:intensity=8"));
    let expected = 0.5 / std::f32::consts::PI * 8.0 / (2.0 * 2.0);
    assert!((image.mean() / expected - 1.0).abs() < 0.01, "{}", image.mean());
}

fn a_camera_aimed_by_flags_finds_its_own_up(studio: &Studio) {
    let top_down = "[camera]\neye = [0, 8, 0]\ntarget = [0, 0, 0]\nup = [1, 0, 0]\nfov_degrees = 30";
    studio.write("top.candela", format!("version = 1\n[model]\npath = 'scene.obj'\n{top_down}"));
    for (view, up) in [
        ("scene.obj --eye=0,8,0 --target=0,0,0", "0,0,-1"),
        ("scene.obj --eye=0,0,8 --target=0,0,0 --up-axis=z", "0,1,0"),
        ("top.candela --eye=3,2,6", "0,1,0"),
        ("top.candela --eye=0,9,0", "1,0,0"),
    ] {
        let [found, given] = [String::new(), format!("--up={up}")].map(|up| {
            studio
                .run(&format!("render {view} {up} -o image.exr --device=cpu --size=16x12 --spp=1"))
                .exits(0);
            studio.take_image()
        });
        assert!(found.has_the_bits_of(&given), "{view}");
    }
}

fn each_flag_changes_the_picture(studio: &Studio) {
    let flags = [
        "",
        "--up-axis=z",
        "--env-rotation=90",
        "--env-strength=2",
        "--sky",
        "--sky=10,90",
        "--aperture=0.3",
        "--aperture=0.3 --focus=2",
        "--ortho",
        "--fov=70",
        "--clay",
        "--filter=box",
        "--bounces=0",
        "--view=normals",
        "--view=steps",
        "--light=sun:direction=1,-1,0:intensity=3",
        "--light=spot:position=0,4,3:target=0,0,0:intensity=50",
        "--light=area:position=0,4,3:target=0,0,0:intensity=50",
    ];
    let images: Vec<Radiance> = flags.iter().map(|flags| studio.render_image(flags)).collect();
    for (index, image) in images.iter().enumerate() {
        assert!(image.mean() > 0.0, "{}", flags[index]);
        assert!(!images[..index].iter().any(|other| other.has_the_bits_of(image)), "{}", flags[index]);
    }
}

fn auto_says_why_it_takes_the_cpu(studio: &Studio) {
    let without_card = |device: &str| {
        let mut command = studio.command(&studio.render_arguments(&format!("--device={device}")));
        Finished::from(command.env("CUDA_VISIBLE_DEVICES", "").output().unwrap())
    };
    let json = without_card("auto").exits(0).says("rendering on the CPU: ").json();
    assert!(json["device"].as_str().unwrap().starts_with("cpu"));
    let faults = without_card("cuda").exits(3).says("--device=cpu").faults();
    assert_eq!(faults.len(), 1, "retrying cannot bring a card");
    assert!(faults[0]["kind"] == "no-device" || faults[0]["kind"] == "no-driver" && !has_card());
}

fn inspect_counts_what_was_read(studio: &Studio) {
    let json = studio.run("inspect scene.obj --json").exits(0).json();
    assert_eq!(json["triangles"], 6);
    assert_eq!(json["bounds"], serde_json::json!([[-2.0, 0.0, -2.0], [2.0, 2.0, 2.0]]));
    assert!(studio.run("inspect scene.obj").exits(0).stdout.contains("red"));
}
