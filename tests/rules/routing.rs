use serde_json::Value;
use squad_core::{Cast, Member, Mode, Options, Role, routing::RouteError, run::Plan};

use crate::harness::{BUILTIN, PAYMENTS, assert_has, route};

fn plan(request: &str, options: Options) -> Plan {
    route(request, &options, &BUILTIN).unwrap()
}

fn roles(plan: &Plan) -> Vec<&str> {
    plan.roles().into_iter().map(Role::as_str).collect()
}

fn seats(plan: &Plan) -> Vec<&str> {
    plan.council().into_iter().map(|seat| seat.role.as_str()).collect()
}

fn profile(name: &str) -> Options {
    Options { profile: Some(name.into()), ..Options::default() }
}

#[test]
fn every_labelled_request_is_routed_as_labelled() {
    let cases: Value = serde_json::from_str(include_str!("../cases/routing.json")).unwrap();
    let wrong = cases["cases"].as_array().unwrap().iter().filter_map(|case| {
        let plan = plan(case["request"].as_str().unwrap(), Options::default());
        let takes_part =
            |role: &Value| roles(&plan).into_iter().chain(seats(&plan)).any(|other| role == other);
        let listed = |key: &str| case[key].as_array().cloned().unwrap_or_default();
        let is_right = case["council"].as_bool().is_none_or(|sits| sits != seats(&plan).is_empty())
            && listed("include").iter().all(takes_part)
            && !listed("exclude").iter().any(takes_part)
            && (case["only"].is_null() || listed("only") == roles(&plan));
        (!is_right).then(|| format!("{case}\n  gave {:?} and {:?}", roles(&plan), seats(&plan)))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn research_ends_early_only_when_nothing_more_is_asked() {
    assert_eq!(
        roles(&plan("Could you please explain how the build works?", Options::default())),
        ["researcher"]
    );
    assert_eq!(
        roles(&plan("Research the threats to our login page", profile("design"))),
        ["researcher", "security"]
    );
    for more in [
        "Investigate the timeouts and fix them",
        "The research team needs a new wiki",
        "Research queues.\n- plan the switch",
    ] {
        assert!(roles(&plan(more, Options::default())).contains(&"lead"), "{more}");
    }
    let with_mode = Options { mode: Some(Mode::Autopilot), ..Options::default() };
    assert!(roles(&plan("research caching options", with_mode)).contains(&"lead"));
}

#[test]
fn the_council_sits_under_any_profile_and_cannot_be_talked_away() {
    for name in BUILTIN.profile_names() {
        let plan = plan(&format!("{PAYMENTS} No need for any vote."), profile(name));
        assert_eq!(seats(&plan), ["architect", "security", "cost-manager", "product-owner"], "{name}");
    }
    assert_eq!(
        seats(&plan("research caching options", Options { council: true, ..Options::default() })).len(),
        4
    );
}

#[test]
fn the_product_profile_adds_intake_and_deliverables_and_writes_one_backlog() {
    let expected = "intake-validator researcher lead analyst product-owner designer experimenter presenter technical-writer data-scientist tester";
    assert_eq!(roles(&plan("Write a PRD for saved searches", profile("product"))).join(" "), expected);
}

#[test]
fn three_specialists_join_at_most_and_the_rest_are_named() {
    let plan = plan(
        "Check GDPR, the SBOM, p99 latency, flaky tests, and WCAG with a screen reader",
        Options::default(),
    );
    assert_eq!(plan.waves()[0].len(), 4);
    assert_eq!(roles(&plan)[0], "researcher");
    assert!(roles(&plan).contains(&"accessibility"), "two hits outrank one");
    assert_has(plan.reasons.join("\n"), &["at most 3 specialists"]);
}

#[test]
fn owner_picks_among_members_who_share_a_role() {
    let mut cast: Cast = BUILTIN.clone();
    cast.roster.push(Member {
        role: Role::LEAD,
        member_name: Some("Beta".into()),
        agent: "Squad Challenger".into(),
        alternates: vec![],
    });
    let lead = |owner: Option<&str>| {
        let plan =
            route("Plan it", &Options { owner: owner.map(Into::into), ..Options::default() }, &cast).unwrap();
        plan.steps[1].casting.agent.clone()
    };
    assert_eq!(
        [lead(None), lead(Some("beta")), lead(Some("nobody"))],
        ["Squad Lead", "Squad Challenger", "Squad Lead"]
    );
}

#[test]
fn nobody_stands_in_for_a_missing_persona() {
    let mut cast: Cast = BUILTIN.clone();
    cast.personas.remove("Squad Security Engineer");
    let error = route(PAYMENTS, &Options::default(), &cast).unwrap_err();
    assert_has(error.to_string(), &["security", "Squad Security Engineer"]);

    let without = route("What threats apply here?", &Options::default(), &cast).unwrap();
    assert!(!roles(&without).contains(&"security"));
    assert_has(without.reasons.join("\n"), &["security matches \"threat\" but is left out"]);
}

#[test]
fn an_unknown_profile_is_refused_with_the_valid_ones() {
    let error = route("x", &profile("huge"), &BUILTIN).unwrap_err();
    assert!(
        matches!(&error, RouteError::UnknownProfile { valid, .. } if valid == "default, full, security, design, architecture, azure, product")
    );
}
