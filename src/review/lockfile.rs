//! Lockfiles are long and mean little to most seats, so the supply-chain seat reads them alone.

const NAMES: [&str; 13] = [
    "cabal.project.freeze",
    "conda-lock.yml",
    "go.sum",
    "go.work.sum",
    "gradle.lockfile",
    "Manifest.toml",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "Package.resolved",
    "packages.lock.json",
    "pnpm-lock.yaml",
    "pylock.toml",
    ".terraform.lock.hcl",
];

/// Most tools end the name in `.lock`, as in `Cargo.lock`, `yarn.lock` and `uv.lock`.
pub(super) fn is_lockfile(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.ends_with(".lock") || NAMES.contains(&name)
}
