//! How particular tools write their lines. To teach the compressor a tool, add to these tables.
//!
//! A pattern matches a whole line, without its prefix and indentation. `{}` is any text, `{w}` any text
//! without a space, and `{n}` a number.

use std::sync::LazyLock;

use super::{Role, pattern::Patterns};

#[rustfmt::skip]
pub(super) static ROLES: LazyLock<Patterns<Role>> = LazyLock::new(|| Patterns::new(&[
    (Role::Skipped, &[
        "ok {}# skip{}", "ok {}# SKIP{}", "ok {}# Skip{}", "ok {}# TODO{}", "not ok {}# TODO{}", "--- SKIP{}",
        "SKIP {}", "SKIP: {}", "SKIPPED {}", "XFAIL {}", "XFAIL: {}", "[  SKIPPED ]{}", "(skip){}", "○ {}", "↓ {}",
        "﹣ {}", "test {} ... ignored{}", "test{} ... skipped{}", "[gw{n}] [{}] SKIPPED {}", "[gw{n}] [{}] XFAIL {}",
    ]),
    (Role::Passing, &[
        "✓{}", "✔{}", "√{}", "ok {}", "ok\t{}", "PASS {}", "PASS: {}", "PASSED {}", "--- PASS{}", "[       OK ]{}",
        "(pass){}", "[PASS] {}", "[gw{n}] [{}] PASSED {}", "Passed {}]", "TRY {n} PASS {}",
    ]),
    (Role::Decoration, &["● Console"]),
    (Role::Title, &[
        "FAIL {}", "FAIL: {}", "FAIL\t{}", "--- FAIL{}", "=== FAIL: {}", "not ok {}", "[  FAILED  ]{}", "ERROR: test{}",
        "(fail) {}", "[FAIL] {}", "[FAILED] {}", "Failed {}]", "● {}", "__{} {}__", "_ {} _", "───{} {}───", "---- {} ----",
        "{n}) {}", "{n}.{n}) {}", "{} FAILED", "{} <<< FAILURE!", "{} <<< ERROR!", "{} *** FAILED ***",
        "FAILED {w}::{}", "FAILED {w}.py{}", "ERROR {w}.py{}", "[gw{n}] [{}] FAILED {}", "{w}::{} FAILED {}",
        "{w}::{} ERROR {}", "TRY {n} FAIL {}", "==> X {}", "{} ... FAILED ({w}",
    ]),
    (Role::Announcement, &[
        "Subtest: {}", "=== RUN{}", "=== CONT{}", "=== PAUSE{}", "=== NAME{}", "[ RUN {}", "Test Case '{}' started.",
        "{w}.py::{w}[{}]", "{w}.py::{w}", "# Subtest: {}",
    ]),
    (Role::Advice, &[
        "For more information{}", "To see the{}", "Re-run {}", "note: run with{}", "note: Some details{}", "= help: for further{}",
        "= help: to override{}", "= note: `#[{}", "= note: `-{}", "Run with{}", "> Run with{}", "> Get more help{}", "See http{}",
        "Please refer{}", "Please see{}", "-> [Help{}", "[Help {}", "A complete log{}", "Some errors have{}", "(use \"{}",
        "Fix the upstream dependency{}", "For a full report see:", "This is probably not a problem{}", "{w}/_logs/{w}",
        "To fix this you could{}", "note: This error originates from a subprocess{}", "More Info: http{}", "hint: {}", "info Visit {}", "After correcting the problems{}", "You can use '--warning-mode{}",
    ]),
    (Role::Heading, &[
        "##[group]{}", "::group::{}", "##[section]{}", "> Task :{}", "> nx run {}", "> {}@{n}.{}", "$ {}", "TASK [{}",
        "PLAY {}", "Step {n}/{n} : {}", "[{}{n}/{n}] RUN {}", "> [{}] {}:", "Running {} (target{}", "Doc-tests {}",
        "make[{n}]: Entering directory{}", "[Pipeline] { ({}", "==> {}", "Testsuite: {}",
        "Diff in {}:", "In {w} line {n}:", "# {w} will be {}", "# {w} must be {}", "# {w} is tainted{}",
    ]),
    (Role::Step, &[
        "Compiling {}", "Checking {} v{n}{}", "Fresh {}", "Downloading {}", "Downloaded {}", "Collecting {}",
        "Using cached {}", "Unpacking {}", "Requirement already satisfied{}", "Preparing to unpack {}",
        "Selecting previously {}", "Setting up {}", "Get:{n} {}", "npm http fetch GET 200{}", "npm http cache{}",
        "go: downloading {}", "Progress ({}", "[{n}/{n}] Building {}", "[{}%] Building {}",
    ]),
    (Role::Quote, &["{n}\t{}", "~ {} -> (known after apply)"]),
    (Role::Change, &["~ {} -> {}", "{} # forces replacement"]),
    (Role::Decoration, &["##[endgroup]", "::endgroup::", "stack backtrace:", "Stack Trace:", "Stack trace:"]),
]));

/// What a line means to the CI job whose log it is in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum JobMark {
    /// The job's name.
    Name,
    /// A step starts, and its script and settings follow.
    Script,
    /// The script has ended, and its settings follow.
    Settings,
    /// The settings have ended.
    Output,
    /// A step starts with its output.
    Step,
    StepFailure,
    /// The job failed, in a step that the log does not mark.
    JobFailure,
}

#[rustfmt::skip]
pub(super) static JOB_MARKS: LazyLock<Patterns<JobMark>> = LazyLock::new(|| Patterns::new(&[
    (JobMark::Name, &["Complete job name: {}"]),
    (JobMark::Script, &["##[group]Run {}"]),
    (JobMark::Settings, &["shell: {}", "env:", "with:"]),
    (JobMark::Output, &["##[endgroup]"]),
    (JobMark::Step, &[
        "##[section]Starting: {}", "Post job cleanup.", "Cleaning up orphan processes", "Stop and remove container: {}",
    ]),
    (JobMark::StepFailure, &["##[error]{}", "Error: Process completed with exit code {n}."]),
    (JobMark::JobFailure, &[
        "ERROR: Job failed{}", "Finished: FAILURE", "Done. Your build exited with 1.", "Your build has been stopped.",
        "Exited with code exit status {n}", "🚨 Error: The command exited with status {n}",
    ]),
]));

/// A line that opens with one of these reports a failure, whatever its words.
pub(super) const FAIL_MARKS: &[&str] =
    &["✗", "✘", "✕", "×", "✖", "❌", "⨯", "● ", "E  ", "*** ", "##[error]", "::error", "e: "];
pub(super) const WARNING_MARKS: &[&str] = &["⚠", "! ", "(!) ", "##[warning]", "w: "];
/// Marks of those kinds that stand before a message with a location of its own.
pub(super) const LEVEL_TAGS: &[&str] = &["##[error]", "##[warning]", "e: ", "w: "];

/// What wrappers put before every line, whatever it says.
pub(super) const TAGS: &[&str] =
    &["[ERROR]", "[WARNING]", "[INFO]", "[error]", "[info]", "npm error", "npm ERR!", "#"];

/// The words that label one side of a comparison.
#[rustfmt::skip]
pub(super) const SIDES: &[&str] = &[
    "expected", "actual", "received", "left", "right", "got", "want", "found", "required", "but", "wanted", "which",
    "obtained", "have",
];

/// Places in a runtime or a dependency, which is seldom where a fault is mended.
#[rustfmt::skip]
pub(super) const LIBRARY_PATHS: &[&str] = &[
    "node_modules/", "node_modules\\", "node:", "site-packages", "dist-packages/", "/lib/python", "<frozen ", "/rustc/",
    "/.cargo/", "/usr/lib", "/usr/include", "/usr/local/lib", "/usr/share", "/gems/", "/go/src/", "/src/runtime/",
    "/src/testing/", "/pkg/mod/", "/vendor/", "sysdeps/", "csu/", "nptl/", "vg_replace", "libsanitizer", "java.base/",
    "(<anonymous>)", "(Native Method)", "/hostedtoolcache/", "(internal/",
];
#[rustfmt::skip]
pub(super) const LIBRARY_PACKAGES: &[&str] = &[
    "java.", "javax.", "jdk.", "sun.", "org.junit.", "junit.", "org.apache.maven.", "org.apache.catalina.",
    "org.apache.tomcat.", "org.springframework.", "org.gradle.", "org.assertj.", "org.hamcrest.", "org.mockito.",
    "org.testng.", "org.opentest4j.", "System.", "Microsoft.", "Xunit.", "NUnit.", "kotlin.", "scala.",
];
