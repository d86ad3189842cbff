//! Compiles the kernels natively, and lists them and the committed PTX for `lib.rs`.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use candela_compiler::{NativeBuild, Target, files_in, modules, native_arguments};

/// Set by checks that link nothing, which compiling the kernels would hold up for over a minute.
const SYNTAX_ONLY: &str = "CANDELA_KERNEL_SYNTAX_ONLY";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-changed=ptx");
    println!("cargo::rerun-if-env-changed={SYNTAX_ONLY}");
    let is_syntax_only = env::var_os(SYNTAX_ONLY).is_some();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut builds = vec![NativeBuild::Baseline, NativeBuild::Validate];
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" {
        builds.push(NativeBuild::Avx2);
    }

    let (mut declarations, mut native, mut ptx) = (String::new(), String::new(), String::new());
    let mut commands = Vec::new();
    let mut library = cc::Build::new();
    library.cpp(true).cpp_link_stdlib(None).opt_level(2).debug(false).warnings(false);
    for module in modules(Path::new("kernels"), Target::Native)? {
        for &build in &builds {
            let name = format!("{}{}", module.name, build.suffix());
            let object = out.join(format!("{name}.o"));
            let mut command = library.try_get_compiler()?.to_command();
            command
                .current_dir("kernels")
                .args(native_arguments(&module, build))
                .args(is_syntax_only.then_some("-fsyntax-only"))
                .arg("-c")
                .arg("-o")
                .arg(&object);
            if build == NativeBuild::Avx2 && env::var("CARGO_CFG_TARGET_OS")? == "windows" {
                // GCC bug 54412: it cannot align the stack for AVX there.
                command.arg("-Wa,-muse-unaligned-vector-move");
            }
            commands.push(command);
            library.object(object);
            writeln!(declarations, "fn candela_{name}(kernel: *const c_char) -> Option<NativeKernel>;")?;
            writeln!(native, "({name:?}, candela_{name}),")?;
        }
    }
    thread::scope(|scope| {
        let jobs: Vec<_> = commands.iter_mut().map(|command| scope.spawn(|| command.status())).collect();
        let succeeded = jobs.into_iter().all(|job| matches!(job.join(), Ok(Ok(status)) if status.success()));
        succeeded.then_some(()).ok_or("the C++ compiler failed on the kernels")
    })?;
    if !is_syntax_only {
        library.try_compile("candela_kernels")?;
    }

    for (name, path) in files_in(Path::new("ptx"), "ptx")? {
        writeln!(ptx, "({name:?}, include_str!({:?})),", path.canonicalize()?)?;
    }
    let source = format!(
        "unsafe extern \"C\" {{\n{declarations}}}\n\
         pub const NATIVE_MODULES: &[(&str, NativeModule)] = &[\n{native}];\n\
         pub static PTX_MODULES: &[(&str, &str)] = &[\n{ptx}];\n"
    );
    Ok(fs::write(out.join("modules.rs"), source)?)
}
