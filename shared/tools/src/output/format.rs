//! The ways in which runners report.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Ava,
    Bats,
    Bazel,
    Bun,
    Cargo,
    /// `cargo test` on one test binary, whose summary is then the whole result.
    CargoBinary,
    Ctest,
    Dart,
    Deno,
    Dotnet,
    ExUnit,
    Go,
    Gotestsum,
    Gradle,
    Jasmine,
    Jest,
    Maven,
    Meson,
    Minitest,
    Mocha,
    Nextest,
    Node,
    Nox,
    Nx,
    Phpunit,
    Playwright,
    Pytest,
    Rspec,
    Swift,
    Tape,
    Tox,
    Turbo,
    Unittest,
    Uvu,
    Vitest,
    Zig,
}

impl Format {
    /// Whether the tests hold real captures of it. The others are known from documentation alone.
    pub fn sampled(self) -> bool {
        crate::output::table::rows().any(|row| row.format == Some(self) && row.sampled)
    }
}
