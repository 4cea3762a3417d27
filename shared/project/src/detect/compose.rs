//! A docker compose stack at the root.

use serde_json::Value;

use super::dir::Dir;
use crate::{Recipe, items};

const FILES: &[&str] = &[
    "compose.yaml",
    "compose.yml",
    "docker-compose.yaml",
    "docker-compose.yml",
];

/// Ports of databases, queues and the like, which answer no HTTP.
const NOT_HTTP: &[u16] = &[
    22, 25, 443, 1025, 1433, 2181, 3306, 5432, 5672, 6379, 9092, 11211, 27017,
];

pub fn detect(dir: &Dir) -> Option<Recipe> {
    let file = dir.first_of(FILES)?;
    let stack = dir.data(file);
    let mut services: Vec<_> = stack["services"].as_object()?.iter().collect();
    services.retain(|(_, service)| service.get("profiles").is_none());
    // The service that is built here is the app.
    services.sort_by_key(|(_, service)| service.get("build").is_none());
    let (service, port) = services
        .into_iter()
        .find_map(|(name, service)| Some((name, items(&service["ports"]).find_map(published)?)))?;

    // Under the default project name, `up` would replace a live stack and `down` would remove it.
    let compose = format!("docker compose -p sage-verify-{:08x}", fingerprint(dir));
    let mut recipe = Recipe::new(&dir.path, "Docker Compose", "compose");
    recipe.serve(format!("{compose} up --build"), port);
    recipe.stop = Some(format!("{compose} down"));
    recipe.start_on_request = true;
    recipe.note(format!(
        "{file} publishes the service `{service}` on port {port}"
    ));
    Some(recipe)
}

/// The host's side of `8080:80`, `127.0.0.1:${PORT:-8080}:80/tcp` or the long form.
fn published(port: &Value) -> Option<u16> {
    let short = match port {
        Value::String(short) => short.clone(),
        long => format!(
            "{}:{}",
            as_text(long.get("published")?),
            as_text(&long["target"])
        ),
    };
    let (host, container) = short.rsplit_once(':')?;
    let container: u16 = container.trim_end_matches("/tcp").parse().ok()?;
    let host = host.trim_end_matches('}').rsplit([':', '-']).next()?;
    host.parse().ok().filter(|_| !NOT_HTTP.contains(&container))
}

fn as_text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

/// FNV-1a of the directory's path, which is the same on every run and differs between checkouts.
fn fingerprint(dir: &Dir) -> u32 {
    let bytes = dir.disk.as_os_str().as_encoded_bytes().iter();
    bytes.fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193)
    })
}
