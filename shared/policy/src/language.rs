//! Languages, and the projects that are written in them.

use crate::RepoPath;

/// A family of source files that one test suite exercises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    C,
    Dart,
    DotNet,
    Elixir,
    Go,
    JavaScript,
    Jvm,
    Php,
    Python,
    Ruby,
    Rust,
    Shell,
    Swift,
    Zig,
}

/// Each language with its stored name, its source files' extensions, and its own build files.
#[rustfmt::skip]
const LANGUAGES: &[(Language, &str, &[&str], &[&str])] = &[
    (Language::C, "c", &["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu"], &["CMakeLists.txt", "meson.build"]),
    (Language::Dart, "dart", &["dart"], &["pubspec.yaml", "pubspec.lock", "analysis_options.yaml", "melos.yaml"]),
    (Language::DotNet, "dotnet", &["cs", "fs", "vb", "csproj", "fsproj", "sln"], &[]),
    (Language::Elixir, "elixir", &["ex", "exs", "heex"], &["mix.lock"]),
    (Language::Go, "go", &["go"], &["go.mod", "go.sum", "go.work", "go.work.sum"]),
    (Language::JavaScript, "javascript", &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro"],
        &["package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "tsconfig.json", "deno.json",
          "deno.jsonc", "deno.lock", "bun.lockb", "bunfig.toml", "pnpm-workspace.yaml", "tsconfig.base.json", "turbo.json", "nx.json", ".npmrc", ".nvmrc"]),
    (Language::Jvm, "jvm", &["java", "kt", "kts", "scala", "groovy", "gradle", "clj"], &["pom.xml", "gradle.properties"]),
    (Language::Php, "php", &["php"], &["composer.json", "composer.lock"]),
    (Language::Python, "python", &["py", "pyi", "pyx"],
        &["pyproject.toml", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt", "uv.lock", "poetry.lock", "Pipfile", "Pipfile.lock",
          "pdm.lock", "requirements-dev.txt", ".python-version"]),
    (Language::Ruby, "ruby", &["rb", "erb", "rake", "gemspec"], &["Gemfile", "Gemfile.lock", "Rakefile"]),
    (Language::Rust, "rust", &["rs"], &["Cargo.toml", "Cargo.lock", "rust-toolchain.toml"]),
    (Language::Shell, "shell", &["sh", "bash", "bats", "ps1", "psm1", "psd1"], &[]),
    (Language::Swift, "swift", &["swift"], &["Package.resolved"]),
    (Language::Zig, "zig", &["zig", "zon"], &[]),
];

impl Language {
    pub fn name(self) -> &'static str {
        let row = LANGUAGES.iter().find(|row| row.0 == self);
        row.map_or("", |row| row.1)
    }

    pub fn named(name: &str) -> Option<Self> {
        LANGUAGES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    /// The language of a source file.
    pub fn of_source(path: &RepoPath) -> Option<Self> {
        let extension = path.extension()?;
        let row = LANGUAGES.iter().find(|row| row.2.contains(&extension));
        row.map(|row| row.0)
    }

    /// The language of a source file or a build file.
    pub fn of(path: &RepoPath) -> Option<Self> {
        Self::of_build_file(path).or_else(|| Self::of_source(path))
    }

    /// The language of a manifest, a lockfile or a toolchain's settings.
    pub fn of_build_file(path: &RepoPath) -> Option<Self> {
        let row = LANGUAGES.iter().find(|row| row.3.contains(&path.name()));
        row.map(|row| row.0)
    }
}

/// A directory with a test suite. Two languages at one root are two projects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Project {
    pub dir: RepoPath,
    /// `None` for a suite that only a make target or a script tells of.
    pub language: Option<Language>,
}
