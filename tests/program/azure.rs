//! What is particular to Azure: its credentials and its deck links.

use serde_json::json;

use crate::harness::{
    assert_has,
    azurite::{Azurite, storage_token},
    issuer::{Issuer, TENANT, token},
    loopback::eventually,
    process::Program,
    product::Api,
};

#[tokio::test]
async fn nothing_turns_to_a_metadata_address_unasked() {
    let table = Program::new()
        .with(&[("RUN_STATE_BACKEND", "table"), ("STORAGE_TABLE_ENDPOINT", "https://127.0.0.1:9")]);
    assert_has(table.run(&["runs", "list"]).await.stderr, &["needs SQUAD_MCP_AZURE_CREDENTIAL"]);
    let half_given = crate::harness::settings(&[("IDENTITY_ENDPOINT", "http://127.0.0.1:9")]);
    assert_has(half_given.unwrap_err().to_string(), &["IDENTITY_HEADER must be set"]);
}

#[tokio::test]
#[ignore = "needs Azurite"]
async fn a_deck_link_downloads_until_it_is_edited_or_expires() {
    let (azurite, issuer) = tokio::join!(Azurite::start(), Issuer::start());
    let client = azurite.client();
    let container = client.put(format!("{}/renders?restype=container", azurite.blob_endpoint()));
    let created = container
        .bearer_auth(storage_token())
        .header("x-ms-version", "2021-08-06")
        .header("content-length", 0);
    assert_eq!(created.send().await.unwrap().status(), 201);
    let program = azurite.program().with_sign_in(&issuer).with(&[("ENABLE_RENDER_PPTX", "true")]);
    let link_from = async |program: &Program| {
        let deck = json!({ "contentYaml": "slides:\n  - title: Refunds\n    bullets: [Faster]\n" });
        let result = program
            .serve()
            .await
            .call(&token(json!({ "scp": "Squad.Render" })), "squad_render_pptx", deck)
            .await;
        result.data["downloadUrl"].as_str().expect(&result.text).to_owned()
    };
    let status = async |link: &str| client.get(link).send().await.unwrap().status();

    let link = link_from(&program).await;
    assert_has(&link, &["https://", TENANT, "sp=r&", "spr=https"]);
    assert!(client.get(&link).send().await.unwrap().bytes().await.unwrap().starts_with(b"PK"));
    assert_eq!(status(&link.replace("sp=r&", "sp=rw&")).await, 403);
    assert_eq!(status(&link.replace("deck.pptx", "other.pptx")).await, 403);

    let brief = link_from(&program.with(&[("RENDER_SAS_TTL_MINUTES", "0.05")])).await;
    eventually(async || (status(&brief).await == 403).then_some(())).await;
}
