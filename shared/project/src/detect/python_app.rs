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
        recipe.serve(
            env.run(&format!(
                "{python} manage.py runserver 127.0.0.1:8000 --noreload"
            )),
            8000,
        );
        return;
    }
    // Flask reads these by itself, but only where python-dotenv is installed.
    let named = [".env", ".flaskenv"]
        .into_iter()
        .find_map(|file| Some((file, flask_app(&dir.read(file))?)));
    if let Some((file, app)) = named {
        recipe.call("Flask", "flask");
        recipe.note(format!("{file} names the Flask app"));
        let command = format!(
            "flask --app {} run --host 127.0.0.1 --port 5000",
            shell_word(&app)
        );
        recipe.serve(env.run(&command), 5000);
        return;
    }
    let is_near = |beneath: &Dir| {
        let way = dir.way_to(&beneath.path);
        let is_module = way.chars().all(|c| c.is_alphanumeric() || "_/".contains(c));
        let depth = way.trim_start_matches("src/").split('/').count();
        is_module
            && depth == 1
            && !way.starts_with("doc")
            && !beneath.is_for_tests()
            && beneath.first_of(MARKERS).is_none()
    };
    let app = dir.search(is_near, |beneath| {
        let mut files = ENTRIES.iter().filter(|name| beneath.has(name));
        files.find_map(|name| {
            Some((
                dir.way_to(&beneath.path.join(name)),
                app_in(&beneath.read(name))?,
            ))
        })
    });
    let Some((file, (class, object))) = app else {
        return;
    };
    let module = file.trim_end_matches(".py").trim_end_matches("/__init__");
    let (name, port, command) = if class == "Flask" {
        let target = if module == file.trim_end_matches(".py") {
            &file
        } else {
            module
        };
        ("Flask", 5000, format!("flask --app {target} run"))
    } else {
        // An app cannot be booted by a server that the project does not have.
        if !["uvicorn", "fastapi[", "fastapi-cli"]
            .iter()
            .any(|server| env.mentions(server))
            && env.mentions("fastapi")
        {
            recipe.call("FastAPI", "fastapi");
            return;
        }
        let (from, module) = module
            .strip_prefix("src/")
            .filter(|_| !dir.has_path("src/__init__.py"))
            .map_or(("", module), |module| (" --app-dir src", module));
        (
            "FastAPI",
            8000,
            format!("uvicorn {}:{object}{from}", module.replace('/', ".")),
        )
    };
    recipe.call(name, &name.to_lowercase());
    recipe.note(format!("{file} makes a {name} app"));
    recipe.serve(
        env.run(&format!("{command} --host 127.0.0.1 --port {port}")),
        port,
    );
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
    let has_factory = source
        .lines()
        .any(|line| line.starts_with("def create_app("));
    let factory = has_factory.then(|| "create_app --factory".to_owned());
    Some((class, object.or(factory)?))
}
