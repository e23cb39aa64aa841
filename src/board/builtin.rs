//! The rules that every board has: some kinds of file need their specialist.

use std::sync::LazyLock;

use super::{PathPatterns, Rule};
use crate::Role;

/// The kind of file, who reads it, and its patterns.
const KINDS: [(&str, &str, &str); 4] = [
    (
        "dependencies",
        "supply-chain",
        "package.json Cargo.toml go.mod pyproject.toml setup.py Pipfile requirements*.txt **/requirements/*.txt Gemfile \
         *.gemspec composer.json pom.xml build.gradle build.gradle.kts libs.versions.toml build.sbt *.csproj *.fsproj \
         Directory.Packages.props packages.config nuget.config Package.swift Podfile pubspec.yaml mix.exs vcpkg.json \
         conanfile.* .npmrc .gitmodules",
    ),
    (
        "infrastructure",
        "iac-author",
        "*.tf *.tfvars *.tofu terragrunt.hcl *.bicep *.bicepparam azuredeploy*.json Pulumi*.yaml cdk.json cloudformation \
         serverless.{yml,yaml} Dockerfile Dockerfile.* *.Dockerfile Containerfile docker-compose*.{yml,yaml} \
         compose*.{yml,yaml} Chart.yaml kustomization.{yml,yaml} **/{k8s,kubernetes,helm,charts,ansible}/**/*.{yml,yaml}",
    ),
    (
        "CI",
        "release-engineer",
        ".github/workflows .github/actions action.{yml,yaml} .gitlab-ci.yml *.gitlab-ci.yml .gitlab/ci \
         azure-pipelines*.{yml,yaml} Jenkinsfile .circleci .buildkite bitbucket-pipelines.yml .travis.yml \
         cloudbuild.{yml,yaml} buildspec.{yml,yaml}",
    ),
    (
        "migrations",
        "database-engineer",
        "migrations **/db/migrate **/db/migration **/db/changelog **/alembic/versions V[0-9]*__*.sql *.{up,down}.sql",
    ),
];

pub(super) static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |(kind, seat, patterns): (&str, &str, &str)| Rule {
        paths: PathPatterns::new(patterns.split_whitespace().map(str::to_owned).collect())
            .expect("the built-in patterns are valid"),
        words: Vec::new(),
        seats: vec![Role::new(seat)],
        source: format!("the built-in rule for {kind}"),
    };
    KINDS.map(rule).into()
});
