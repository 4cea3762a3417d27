//! How a project is installed and booted.

use super::*;

#[test]
fn installs_are_frozen_and_local() {
    let installs = |files: &[&str], expected: &[&str]| check(Phase::Bootstrap, files, expected);
    installs(&[NODE, "a.test.js"], &[]);
    installs(&[NODE_WITH_NEEDS], &[".: npm install --no-package-lock"]);
    installs(&[NODE_WITH_NEEDS, "package-lock.json"], &[".: npm ci"]);
    installs(
        &[NODE_WITH_NEEDS, "package-lock.json", "node_modules/a"],
        &[".: npm install --no-save"],
    );
    installs(
        &[NODE_WITH_NEEDS, "pnpm-lock.yaml"],
        &[".: pnpm install --frozen-lockfile"],
    );
    installs(
        &[NODE_WITH_NEEDS, "yarn.lock", ".yarnrc.yml"],
        &[".: yarn install --immutable"],
    );
    installs(
        &[PYTEST, PY_TEST, "uv.lock"],
        &[".: uv sync --frozen --inexact"],
    );
    let pip = ".: .venv/bin/python -m pip install -r requirements.txt pytest";
    installs(
        &[PYTEST, PY_TEST, "requirements.txt: six"],
        &[".: python3 -m venv .venv", pip],
    );
    installs(
        &[PYTEST, PY_TEST, "requirements.txt: six", ".venv/pyvenv.cfg"],
        &[pip],
    );
}

#[test]
fn an_app_is_booted_only_from_an_entry_point() {
    let starts = |files: &[&str], expected: &[&str]| check(Phase::Start, files, expected);
    let dev = |script: &str| format!(r#"package.json: {{"scripts": {{"dev": "{script}"}}}}"#);
    starts(
        &[&dev("vite"), "index.html"],
        &[".: npm run dev -- --host 127.0.0.1 --port 5173 --strictPort"],
    );
    starts(&[&dev("vite")], &[]);
    starts(&[&dev("vite build --watch"), "index.html"], &[]);
    starts(
        &[&dev("next dev -p 4000"), "app/page.js", "pnpm-lock.yaml"],
        &[".: pnpm run dev --hostname 127.0.0.1 --port 4000"],
    );
    starts(
        &[&dev("astro dev"), "src/pages/a.astro"],
        &[".: npm run dev -- --host 127.0.0.1 --port 4321"],
    );
    starts(
        &[&dev("node server.js"), "server.js: app.listen(4000)"],
        &[".: npm run dev"],
    );
    starts(&[&dev("node cli.js"), "cli.js"], &[]);
    starts(
        &[&dev("node example/a.js"), "example/a.js: app.listen(4000)"],
        &[],
    );
    let fastapi = "requirements.txt: fastapi\nuvicorn";
    starts(&[fastapi], &[]);
    starts(
        &[fastapi, "app/main.py: api = FastAPI()"],
        &[".: uvicorn app.main:api --host 127.0.0.1 --port 8000"],
    );
    starts(
        &["requirements.txt: flask", "app.py: app = Flask(__name__)"],
        &[".: flask --app app.py run --host 127.0.0.1 --port 5000"],
    );
    starts(&["requirements.txt: django"], &[]);
    starts(
        &[
            "go.mod",
            "doc.go: package web\n// func main() { ListenAndServe(addr) }",
        ],
        &[],
    );
    starts(&["go.mod", "main.go: package main\nfunc main() {}"], &[]);
    starts(
        &[
            "go.mod",
            "cmd/api/main.go: package main\nfunc main() { http.ListenAndServe(addr, nil) }",
        ],
        &[".: go run ./cmd/api"],
    );
}
