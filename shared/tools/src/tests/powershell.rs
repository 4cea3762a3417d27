//! PowerShell lines, read into the same steps as bash's.

use sage_shell::powershell::{as_bash_line, from_bash};

use super::*;
use crate::Line;

const PROJECT: &[(&str, &str)] = &[
    ("pyproject.toml", ""),
    ("calc.py", ""),
    ("src/tax.py", ""),
    ("tests/test_calc.py", ""),
    ("api/pyproject.toml", ""),
    ("spec/Tax.Tests.ps1", ""),
    (
        "scripts/test.ps1",
        "param([switch]$Fast)\r\nSet-Location $PSScriptRoot\\..\r\npython -m pytest\r\n",
    ),
    (
        "scripts/strict-test.ps1",
        "pytest @args\nexit $LASTEXITCODE\n",
    ),
];

fn read(text: &str) -> Line {
    let tree = Tree::of(PROJECT);
    let context = Context::new(&tree, Path::new(ROOT));
    let line = as_bash_line(&text.replace('⏎', "\n"));
    read_line(&line, Path::new(ROOT), &context, &|_, _| None).unwrap()
}

fn rows(cases: &str) -> impl Iterator<Item = (&str, &str)> {
    let cases = cases.lines().map(str::trim).filter(|case| !case.is_empty());
    cases.map(|case| case.rsplit_once(" => ").unwrap())
}

#[track_caller]
fn check_each(cases: &str, found: impl Fn(&str) -> String) {
    let rows = rows(cases).map(|(line, expected)| (line, found(line), expected));
    let wrong: Vec<_> = rows.filter(|row| row.1 != row.2).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn commits_however_they_are_spelt() {
    let cases = r#"
        git add .; if ($?) { git commit -m "x" } => commit -m x
        git add .;if($?){git commit -m x};if($?){git push} => commit -m x
        & git commit -m x => commit -m x
        & 'C:\Program Files\Git\cmd\git.exe' commit -m x => commit -m x
        Git.EXE commit -m 'it''s' => commit -m it's
        $git = "git"; & $GIT commit -m "say ""a"" `$5" => commit -m say "a" $5
        git commit -m @'⏎It doesn't⏎fit⏎'@ => commit -m It doesn't⏎fit
        $m = @"⏎a "b" it's⏎"@⏎git commit -m $m => commit -m a "b" it's
        @'⏎it's END⏎END⏎'@ | git commit -F - => commit -F -
        git commit `⏎  -m x # git commit -m y => commit -m x
        $a = @('commit', '-m', 'x'); git @a => commit -m x
        git commit -m x src\tax.py, calc.py => commit -m x src/tax.py calc.py
        $out = git commit -m x 2>&1; $out => commit -m x
        [void](git commit -m x) => commit -m x
        Write-Host "done: $(git commit -m x)" => commit -m x
        if (git status --porcelain)⏎{⏎echo a⏎}⏎else⏎{⏎git commit -m x⏎} => commit -m x
        try { git commit -m x } catch { echo no } finally { Pop-Location } => commit -m x
        foreach ($m in 'a', 'b') { git commit -m $m } => commit -m a; commit -m b
        Get-ChildItem | ForEach-Object { git commit -m x } => commit -m x
        function Save-Work { git commit -m x }; save-work => commit -m x
        Invoke-Command -ScriptBlock { git commit -m x } => commit -m x
        Invoke-Expression "git commit -m x" => commit -m x
        Start-Process git -ArgumentList 'commit', '-m "a b"' -Wait => commit -m a b
        cmd /c git commit -m "a b" => commit -m a b
        cmd.exe /C "cd /d src && git commit -m x" => commit -m x
        powershell -NoProfile -ExecutionPolicy Bypass -Command "git commit -m x" => commit -m x
        bash -c 'git commit -m x' => commit -m x
        git commit -F - <<EOF⏎x⏎EOF => commit -F -
        Write-Host "git commit -m x"; 'git commit' => none
        Set-Content notes.md @'⏎git commit -m x⏎'@ => none
        <# git commit⏎git commit #> git status => none
        function Save-Work { git commit -m x } => none
        $h = [ordered]@{ git = 'commit' } => none"#;
    check_each(cases, |text| {
        let steps = read(text).steps;
        let commits = steps.iter().filter(|step| step.is_commit());
        let words = |step: &crate::Step| {
            Vec::from_iter(step.call.args().iter().map(|it| it.text.as_str())).join(" ")
        };
        let commits: Vec<_> = commits.map(words).collect();
        if commits.is_empty() {
            "none".into()
        } else {
            commits.join("; ").replace('\n', "⏎")
        }
    });
}

#[test]
fn what_a_command_does() {
    let cases = r#"
        .venv\Scripts\python.exe -m pytest => full ./**
        & ".\.venv\Scripts\pytest.exe" tests\test_calc.py => targeted tests/test_calc.py
        . .\.venv\Scripts\Activate.ps1; py -3 -m pytest => full ./**
        Set-Location -Path (Join-Path $PWD 'api'); pytest => full api/**
        $env:PYTEST_ADDOPTS = '-k tax'; pytest => targeted ./**
        $env:PYTEST_ADDOPTS = '-k tax'; Remove-Item Env:\PYTEST_ADDOPTS; pytest => full ./**
        .\scripts\test.ps1 => full ./** ?
        pwsh -NoProfile -File scripts\strict-test.ps1 => full ./**
        Invoke-Pester => full ./** ?
        Invoke-Pester -CI -Output Detailed => full ./**
        Invoke-Pester -Path spec\Tax.Tests.ps1 -CI => targeted spec/Tax.Tests.ps1
        Invoke-Pester -TagFilter fast -CI => targeted ./**
        Get-Content .sage/config.yaml -Raw => quiet
        Select-String -Path src\*.py -Pattern '\btax' => quiet
        Test-Path calc.py => quiet
        New-Item -ItemType Directory -Force out => quiet
        Remove-Item calc.py -WhatIf => quiet
        Set-Content -Value 1 calc.py => write calc.py
        New-Item src\new.py -ItemType File => write src/new.py
        Copy-Item calc.py -Dest src\b.py -Force => write src/b.py
        Remove-Item -Recurse -ErrorAction Stop calc.py, src\tax.py => remove calc.py src/tax.py
        Rename-Item src\tax.py vat.py => write src/tax.py src/vat.py
        Invoke-Unheard-Of => unknown"#;
    check_each(cases, |text| {
        let steps = read(text).steps;
        let last = steps
            .iter()
            .rfind(|step| !matches!(step.kind, CommandKind::Tool(Action::Quiet)));
        last.map_or("quiet".into(), describe_step)
    });
}

#[test]
fn writers_in_pipelines_and_expressions() {
    let cases = r#"
        (Get-Content calc.py) -replace 'a', 'b' | Set-Content calc.py => write calc.py
        'x' | Out-File -Append -Encoding utf8 src\tax.py => write src/tax.py
        echo x >> calc.py => write calc.py
        $f = 'calc.py'; [IO.File]::WriteAllText($f, $text.Trim()) => write calc.py
        Get-ChildItem *.py | ForEach-Object { Set-Content $_.FullName 1 } => write anything
        Get-ChildItem | Where-Object { $_.Length -gt 5 } | Format-Table > $null => quiet"#;
    check_each(cases, |text| {
        let steps = read(text).steps;
        steps
            .iter()
            .find(|step| step.is_writer())
            .map_or("quiet".into(), describe_step)
    });
}

#[test]
fn what_filters_leave() {
    let cases = r#"
        pytest 2>&1 | Select-Object -Last 5 => Tail(Some(5))
        pytest | select -f 3 => Head(3)
        pytest | Out-String => Whole
        pytest *>&1 | Tee-Object -FilePath $env:TEMP\log.txt | % { "$_" } => Whole
        $out = pytest; $out | Select-Object -Last 2 => Tail(Some(2))
        pytest *> log.txt; Get-Content log.txt -Tail 4 => Tail(Some(4))
        pytest | Select-String 'passed|failed' => Grep
        pytest | Where-Object { $_ -match 'ok' } => Lossy
        pytest | Out-Null => Nothing
        $r = Invoke-Pester -PassThru => Whole"#;
    check_each(cases, |text| {
        let line = read(text);
        let test = line.steps.iter().position(crate::Step::is_test).unwrap();
        format!(
            "{:?}",
            line.wiring
                .output(test, &|_| sage_shell::OutputFilter::Grep)
                .stdout
        )
    });
}

#[test]
fn advice_is_respelt() {
    let cases = r#"
        pytest -q => pytest -q
        git add 'it'\''s.py' a,b && pytest => git add 'it''s.py' 'a,b'; if ($?) { pytest }
        CI=1 'my env/pytest' -Da.b=c => $env:CI = '1'; & 'my env/pytest' '-Da.b=c'
        (cd api && pytest) => Push-Location api; pytest; "run 1 exited $LASTEXITCODE"; Pop-Location
        pytest --ignore='it'\''s' => pytest --ignore='it''s'
        pytest | tail => none"#;
    check_each(cases, |line| from_bash(line).unwrap_or("none".into()));
}

#[test]
fn every_cut_of_a_line_is_read() {
    let text = "$é = @{ a = \"$(ls 'x')`n\" }; if (-not $?) { & { [int]$n += 1 } 2>&1 >> ${a b} } # ü\n\
        @\"\n$env:A\n\"@ | % { $_.x(1, 2) } && iex 'try {'; foreach ($a in) {}; function f($a) { return }";
    for (at, _) in text.char_indices() {
        for part in [&text[..at], &text[at..]] {
            assert!(
                !read(&format!("git commit -m x\n{part}")).steps.is_empty(),
                "{part}"
            );
        }
    }
}

#[test]
fn lists_of_lists_stay_small() {
    let text = "$a = 'x', 'y'\n".to_owned() + &"$a = $a, $a\n".repeat(200);
    let bash = sage_shell::powershell::to_bash(&text).unwrap();
    assert!(bash.len() < 1 << 20, "{}", bash.len());
}

#[test]
fn pester_is_judged_by_its_summary() {
    let line = read("Invoke-Pester");
    let test = line.steps.iter().find_map(crate::Step::test).unwrap();
    let cases = "
        Tests Passed: 4, Failed: 0, Skipped: 1, Inconclusive: 0, NotRun: 0 => Passed
        Tests Passed: 3, Failed: 1, Skipped: 0, Inconclusive: 0, NotRun: 0 => Failed
        Tests Passed: 4, Failed: 0, Skipped: 0 NotRun: 0⏎Container failed: 1⏎  - a.Tests.ps1 => Failed
        Tests Passed: 0, Failed: 0, Skipped: 0, Inconclusive: 0, NotRun: 4 => Unknown
        Starting discovery in 1 files. => Unknown";
    check_each(cases, |output| {
        let reading = test.read(&output.replace('⏎', "\n"), false, 0);
        let outcome = format!("{:?}", reading.outcome);
        outcome
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap()
            .to_owned()
    });
}
