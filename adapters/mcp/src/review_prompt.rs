//! The prompt that makes a review a slash command.

use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, Prompt, PromptArgument, PromptMessage, Role as Speaker,
};
use serde_json::{Map, Value};

pub(crate) const NAME: &str = "review";
const DESCRIPTION: &str = "Have the review board judge this branch, or documents, with every quote checked";
const ARGUMENTS: [(&str, &str); 3] = [
    ("base", "The branch to compare with, if not the default one"),
    ("paths", "Documents to review in place of the change, separated by commas"),
    ("request", "What it is meant to do, or what to look at"),
];
const STEPS: &str = "The result names the steps that are due. Give each to its own subagent as it says, and call squad_status \
    when they are done, until the outcome is completed. Do not read the subject or a step's prompt here, and do not review \
    it yourself. Then show the verdict, and each blocker and condition with its place and fix, as they are given. If there \
    is no verdict, say so.";

pub(crate) fn listed() -> Prompt {
    let argument =
        |(name, description)| PromptArgument::new(name).with_description(description).with_required(false);
    Prompt::new(NAME, Some(DESCRIPTION), Some(ARGUMENTS.map(argument).into())).with_title("Review")
}

pub(crate) fn prompt(asked: &GetPromptRequestParams, reads_files: bool) -> GetPromptResult {
    let given = ARGUMENTS.iter().filter_map(|(name, _)| {
        let text =
            asked.arguments.as_ref()?.get(*name)?.as_str().map(str::trim).filter(|text| !text.is_empty())?;
        let value =
            if *name == "paths" { text.split(',').map(str::trim).collect() } else { Value::from(text) };
        Some(((*name).to_owned(), value))
    });
    let given = Value::Object(given.collect::<Map<_, _>>());
    let call = if reads_files {
        format!(
            "Call squad_review with the arguments {given}, adding `folder`: the absolute path of this project."
        )
    } else {
        format!(
            "Call squad_review with the diff of this branch, or the documents, as `subject`. This server reads no files, so \
             of these wishes pass on only `request`: {given}."
        )
    };
    GetPromptResult::new(vec![PromptMessage::new_text(Speaker::User, format!("{call}\n\n{STEPS}"))])
        .with_description(DESCRIPTION)
}
