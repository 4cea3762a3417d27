//! The server of a Python project.

use sage_policy::text::shell_word;

use super::dir::Dir;
use super::python::MARKERS;
use super::python_env::Env;
use crate::Recipe;

/// The files in which an app is looked for.
const ENTRIES: &[&str] = &[
    "main.py",
    "app.py",
    "server.py",
    "api.py",
    "asgi.py",
    "wsgi.py",
    "application.py",
    "__init__.py",
];

pub fn find(dir: &Dir, recipe: &mut Recipe) {
    let env = Env::of(dir);
    let python = env.python();
    if dir.has("manage.py") && dir.read("manage.py").contains("DJANGO_SETTINGS_MODULE") {
        recipe.call("Django", "django");
        recipe.note("manage.py is Django's");
        let command = format!("{python} manage.py runserver 127.0.0.1:8000 --noreload");
        recipe.serve(env.run(&command), 8000);
        return;
    }
    let mut serve = |name: &str, evidence: String, command: String, port: u16| {
        recipe.call(name, &name.to_lowercase());
        recipe.note(evidence);
        let start = format!("{command} --host 127.0.0.1 --port {port}");
        recipe.serve(env.run(&start), port);
    };
    // Flask reads these by itself, but only where python-dotenv is installed.
    for file in [".env", ".flaskenv"] {
        if let Some(app) = flask_app(&dir.read(file)) {
            let command = format!("flask --app {} run", shell_word(&app));
            let evidence = format!("{file} names the Flask app");
            return serve("Flask", evidence, command, 5000);
        }
    }
    let is_near = |beneath: &Dir| {
        let way = dir.way_to(&beneath.path);
        let is_module = way.chars().all(|c| c.is_alphanumeric() || "_/".contains(c));
        let depth = way.trim_start_matches("src/").split('/').count();
        is_module
            && depth == 1
            && !way.starts_with("doc")
            && !beneath.is_for_tests()
            && !beneath.has_any(MARKERS)
    };
    let app = dir.search(is_near, |beneath| {
        let mut files = ENTRIES.iter().filter(|name| beneath.has(name));
        let (name, app) = files.find_map(|name| Some((name, app_in(&beneath.read(name))?)))?;
        Some((dir.way_to(&beneath.path.join(name)), app))
    });
    let Some((file, (class, object))) = app else {
        return;
    };
    let evidence = format!("{file} makes a {class} app");
    if class == "Flask" {
        let target = file.strip_suffix("/__init__.py").unwrap_or(&file);
        return serve(class, evidence, format!("flask --app {target} run"), 5000);
    }
    // An app cannot be booted by a server that the project does not have.
    let servers = ["uvicorn", "fastapi[", "fastapi-cli"];
    if env.mentions("fastapi") && !servers.iter().any(|server| env.mentions(server)) {
        return recipe.call("FastAPI", "fastapi");
    }
    let module = file.trim_end_matches(".py").trim_end_matches("/__init__");
    let (module, from) = match module.strip_prefix("src/") {
        Some(module) if !dir.has_path("src/__init__.py") => (module, " --app-dir src"),
        _ => (module, ""),
    };
    let command = format!("uvicorn {}:{object}{from}", module.replace('/', "."));
    serve(class, evidence, command, 8000);
}

/// The last value of `FLASK_APP` in a dotenv file.
fn flask_app(text: &str) -> Option<String> {
    let value = text.lines().rev().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        (name.trim().trim_start_matches("export").trim() == "FLASK_APP").then(|| value.trim())
    })?;
    let value = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next()?,
        _ => value.split(" #").next()?.trim_end(),
    };
    Some(value.to_owned()).filter(|value| !value.is_empty())
}

/// The class of the app that a module makes, and the name that the module gives to it.
fn app_in(source: &str) -> Option<(&'static str, String)> {
    let class = ["FastAPI", "Flask"]
        .into_iter()
        .find(|class| source.contains(&format!("{class}(")))?;
    let object = source.lines().find_map(|line| {
        let (target, value) = line.split_once('=')?;
        let name = target.split(':').next()?.trim_end();
        let maker = value.trim_start().split_once('(')?.0.rsplit('.').next()?;
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        (is_name && (maker == class || maker.ends_with("_app") || maker.ends_with("_application")))
            .then(|| name.to_owned())
    });
    let has_factory = source.lines().any(|it| it.starts_with("def create_app("));
    let factory = has_factory.then(|| "create_app --factory".to_owned());
    Some((class, object.or(factory)?))
}
