//! The server of a Node package.

use sage_policy::text::contains_any;

use super::dir::Dir;
use super::names;
use super::node::NodePackage;
use crate::Recipe;
use crate::port::port_in;

struct Framework {
    name: &'static str,
    kind: &'static str,
    /// The program that its development script starts.
    program: &'static str,
    /// A dependency that tells it from others with the same program.
    dependency: Option<&'static str>,
    /// Files or directories of which an app has at least one. A library has none.
    entries: &'static [&'static str],
    port: u16,
    /// What keeps it on loopback and on the port. Without any, it reads `HOST` and `PORT`.
    flags: &'static str,
}

const VITE_FLAGS: &str = "--host 127.0.0.1 --port {port} --strictPort";
const HOST_FLAGS: &str = "--host 127.0.0.1 --port {port}";

#[rustfmt::skip]
const FRAMEWORKS: &[Framework] = &[
    Framework { name: "Next.js", kind: "nextjs", program: "next", dependency: None, entries: &["app", "pages", "src/app", "src/pages"], port: 3000, flags: "--hostname 127.0.0.1 --port {port}" },
    Framework { name: "SvelteKit", kind: "sveltekit", program: "vite", dependency: Some("@sveltejs/kit"), entries: &["src/routes"], port: 5173, flags: VITE_FLAGS },
    Framework { name: "Astro", kind: "astro", program: "astro", dependency: None, entries: &["src/pages", "src/content"], port: 4321, flags: HOST_FLAGS },
    Framework { name: "Remix", kind: "remix", program: "vite:dev", dependency: None, entries: &["app"], port: 5173, flags: VITE_FLAGS },
    Framework { name: "Remix", kind: "remix", program: "remix", dependency: None, entries: &["app"], port: 3000, flags: "" },
    Framework { name: "React Router", kind: "remix", program: "react-router", dependency: None, entries: &["app"], port: 5173, flags: VITE_FLAGS },
    Framework { name: "Nuxt", kind: "nuxt", program: "nuxt", dependency: None, entries: &["app.vue", "app", "pages"], port: 3000, flags: HOST_FLAGS },
    Framework { name: "Create React App", kind: "cra", program: "react-scripts", dependency: None, entries: &["public/index.html"], port: 3000, flags: "" },
    Framework { name: "Vite", kind: "vite", program: "vite", dependency: None, entries: &["index.html", "src/index.html"], port: 5173, flags: VITE_FLAGS },
];

const SERVING_SCRIPTS: &[&str] = &["dev", "start", "serve"];

pub fn find(dir: &Dir, recipe: &mut Recipe) {
    if dir.has("package.json") {
        let package = NodePackage::open(dir);
        let mut frameworks = FRAMEWORKS.iter();
        if !frameworks.any(|it| serve(it, dir, &package, recipe).is_some()) {
            serve_plain(dir, &package, recipe);
        }
    }
}

fn serve(
    framework: &Framework,
    dir: &Dir,
    package: &NodePackage,
    recipe: &mut Recipe,
) -> Option<()> {
    let is_needed = framework.dependency.is_none_or(|name| package.needs(name));
    is_needed.then_some(())?;
    let (name, script) = SERVING_SCRIPTS.iter().find_map(|name| {
        let script = package.script(name)?;
        // Our flags go to the script's last command.
        let last = dir.script(script).line.steps.pop()?;
        let has =
            |word| last.call.program() == word || last.call.args().iter().any(|it| it.text == word);
        let serves = has(framework.program) && !has("build") && !has("concurrently");
        serves.then_some((name, script))
    })?;
    recipe.call(framework.name, framework.kind);
    let mut entries = framework.entries.iter();
    let entry = entries.find(|entry| dir.disk.join(entry).exists())?;
    let port = port_in(script).unwrap_or(framework.port);
    let flags = framework.flags.replace("{port}", &port.to_string());
    recipe.serve(package.run(name, &flags), port);
    recipe.note(format!("the script `{name}` serves {entry}"));
    Some(())
}

/// A script that starts a file of the project, which listens for HTTP.
fn serve_plain(dir: &Dir, package: &NodePackage, recipe: &mut Recipe) {
    let mut names = ["start", "dev"];
    names.sort_by_key(|name| package.behind(name).harm().is_some());
    for name in names {
        let script = package.script(name).unwrap_or_default();
        let words = script.split_whitespace();
        let files = words.map(|word| word.trim_start_matches("./"));
        for file in files.filter(|file| file.split('/').all(names::may_hold_projects)) {
            let source = dir.read(file);
            if contains_any(&source, &[".listen(", "Bun.serve("]) {
                let port = port_in(script).or_else(|| port_in(&source));
                recipe.serve(package.run(name, ""), port.unwrap_or(3000));
                return recipe.note(format!("the script `{name}` starts {file}, which listens"));
            }
        }
    }
}
