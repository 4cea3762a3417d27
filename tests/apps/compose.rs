//! Compose needs an engine, so its commands are held to the real client's `config` alone.

use serde_json::Value;

use super::verify;
use sage_harness::Room;

const STACK: &str = "name: live
services:
  db: {image: postgres, ports: ['5432:5432']}
  web: {build: ., ports: ['127.0.0.1:${WEB_PORT:-8085}:80']}
";

#[test]
#[ignore = "needs `scripts/test --all`"]
fn a_stack_starts_only_on_request_and_under_a_name_of_its_own() {
    let room = Room::new();
    room.write("compose.yaml", STACK);
    let report = verify(&room, &[], 3);
    assert_eq!(report["phases"], serde_json::json!([]));

    let recipe = &report["recipes"][0];
    for (command, action) in [("start", " up --build"), ("stop", " down")] {
        let flags = recipe[command]
            .as_str()
            .and_then(|line| line.strip_prefix("docker compose ")?.strip_suffix(action));
        let flags = flags.unwrap().split(' ');
        let done = room
            .command("docker-compose")
            .args(flags)
            .args(["config", "--format", "json"])
            .assert()
            .success();
        let config: Value = serde_json::from_slice(&done.get_output().stdout).unwrap();
        assert!(
            config["name"].as_str().unwrap().starts_with("sage-verify-"),
            "{config}"
        );
        assert_eq!(
            config["services"]["web"]["ports"][0]["published"],
            recipe["port"].to_string()
        );
    }
}
