//! Real apps, with no manifest: installed, tested, booted and torn down.

use super::{assert_torn_down, free_port, verify};
use sage_harness::{Room, tool};

fn app(files: &[(&str, &str)]) -> Room {
    let room = Room::new().with_registries();
    for (name, content) in files {
        room.write(name, content);
    }
    room
}

/// Checks the kind, the phases that ran, and that the run left nothing for git to pick up.
#[track_caller]
fn check(room: &Room, kind: &str, phases: &[&str]) {
    room.sh("git add -A && git commit -qm app");
    let port = free_port();
    let report = verify(
        room,
        &["--port", &port.to_string(), "--ready-timeout", "300"],
        0,
    );
    assert_eq!(report["recipes"][0]["kind"], kind);
    let steps = report["phases"].as_array().unwrap();
    let mut ran: Vec<_> = steps.iter().map(|step| &step["phase"]).collect();
    ran.dedup();
    assert_eq!(ran, phases);
    assert_eq!(report["readiness"]["statusCode"], 200, "{report:#}");
    assert_torn_down(room, port);
    assert_eq!(room.sh("git status --porcelain"), "");
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn vite() {
    let package = r#"{"type": "module", "devDependencies": {"vite": "7.1.12", "vitest": "3.2.4"},
        "scripts": {"dev": "vite", "build": "vite build", "test": "vitest"}}"#;
    let test = "import { expect, test } from 'vitest'\nimport { two } from './main.js'\ntest('two', () => expect(two).toBe(2))";
    let room = app(&[
        ("package.json", package),
        (
            "index.html",
            r#"<script type="module" src="/main.js"></script>"#,
        ),
        ("main.js", "export const two = 2"),
        ("main.test.js", test),
    ]);
    check(&room, "vite", &["bootstrap", "build", "test", "start"]);
}

const FASTAPI: [(&str, &str); 2] = [
    (
        "main.py",
        "from fastapi import FastAPI\napp = FastAPI()\n@app.get('/')\ndef home(): return 2\n",
    ),
    (
        "tests/test_main.py",
        "from main import home\ndef test_home(): assert home() == 2\n",
    ),
];

#[test]
#[ignore = "needs `scripts/test --all`"]
fn fastapi_in_a_venv() {
    let room = app(&FASTAPI);
    room.write("requirements.txt", "fastapi==0.168.4\nuvicorn==0.58.0\n");
    check(&room, "fastapi", &["bootstrap", "test", "start"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn fastapi_under_uv() {
    let room = app(&FASTAPI);
    let project = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.11'\n\
        dependencies = ['fastapi==0.168.4', 'uvicorn==0.58.0']\n[dependency-groups]\ndev = ['pytest']\n";
    room.write("pyproject.toml", project);
    room.command("uv").arg("lock").assert().success();
    check(&room, "fastapi", &["bootstrap", "test", "start"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn django() {
    let manage = "import os\nfrom django.core.management import execute_from_command_line\n\
        os.environ['DJANGO_SETTINGS_MODULE'] = 'shop.settings'\nexecute_from_command_line()\n";
    let urls = "from django.http import HttpResponse\nfrom django.urls import path\n\
        urlpatterns = [path('', lambda request: HttpResponse('up'))]\n";
    let test = "from django.test import SimpleTestCase\nclass Home(SimpleTestCase):\n    \
        def test_home(self): self.assertContains(self.client.get('/'), 'up')\n";
    let room = app(&[
        ("requirements.txt", "django==5.2.20\n"),
        ("manage.py", manage),
        ("shop/__init__.py", ""),
        (
            "shop/settings.py",
            "SECRET_KEY = 'test'\nDEBUG = True\nROOT_URLCONF = 'shop.urls'\n",
        ),
        ("shop/urls.py", urls),
        ("shop/tests.py", test),
    ]);
    check(&room, "django", &["bootstrap", "test", "start"]);
}

#[test]
#[ignore = "needs `scripts/test --all`"]
fn go() {
    tool("go");
    let main = r#"package main
import ("net/http"; "os")
func two() int { return 2 }
func main() {
    http.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
    http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil)
}"#;
    let test = "package main\nimport \"testing\"\nfunc TestTwo(t *testing.T) { if two() != 2 { t.Fail() } }";
    let mut room = app(&[
        ("go.mod", "module shop\ngo 1.22\n"),
        ("main.go", main),
        ("main_test.go", test),
    ]);
    // Each room would otherwise compile the standard library anew.
    room.set_env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go-cache"));
    room.set_env("CGO_ENABLED", "0");
    check(&room, "go", &["build", "test", "start"]);
}
