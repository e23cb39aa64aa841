//! The models file. It is checked strictly, and one try reports all that is wrong, each with its line.

use std::{collections::BTreeMap, ops::RangeInclusive, path::Path, time::Duration};

use serde::Deserialize;
use serde_saphyr::Spanned;
use squad_core::{
    ModelChoice, Usd,
    text::{choices, first_chars},
    yaml,
};
use squad_ports::provider::Remedies;

use super::{
    Api, Key, Model,
    entry::{CONCURRENCY, CONTEXT_TOKENS, Defaults, EFFORTS, Entry, Limits, OUTPUT_TOKENS},
    short,
};
use crate::{
    reader::{MILLIS, Reader, dollars, web_url},
    text_file::read_text,
};

const MOST_NAME_CHARS: usize = 64;

#[derive(Default)]
pub(super) struct ModelsFile {
    /// Names are in lower case.
    pub default: Option<String>,
    pub fast: Option<String>,
    pub models: BTreeMap<String, Model>,
    /// What each `keyEnv` names.
    pub key_variables: Vec<String>,
    pub is_broken: bool,
}

/// Every value is read as text, so that a wrong one is refused in our own words.
type Text = Option<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    default: Text,
    fast: Text,
    models: BTreeMap<String, Spanned<WrittenModel>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct WrittenModel {
    api: Text,
    endpoint: Text,
    model: Text,
    key_env: Text,
    price: Option<Spanned<WrittenPrice>>,
    context_tokens: Text,
    max_output_tokens: Text,
    concurrency: Text,
    reasoning_effort: Text,
    cache_marks: Text,
    timeout_ms: Text,
    api_version: Text,
    program: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct WrittenPrice {
    input: Text,
    cached_input: Text,
    cache_write: Text,
    output: Text,
}

impl ModelsFile {
    pub(super) fn read(reader: &mut Reader, defaults: &Defaults) -> Self {
        let Some(path) = reader.path("MODELS_FILE") else { return Self::default() };
        let path = path.display().to_string();
        let text = match read_text(Path::new(&path)) {
            Ok(text) => text,
            Err(why) => {
                reader.refuse("MODELS_FILE", &format!("({path}) cannot be read: {why}"));
                return Self { is_broken: true, ..Self::default() };
            }
        };
        let mut check = Check { path: &path, reader, defaults, problems: Vec::new() };
        let mut file = check.file(&text);
        let mut problems = check.problems;
        problems.sort();
        file.is_broken = !problems.is_empty();
        reader.problems.extend(problems.iter().map(|(line, why)| format!("{path}, line {line}: {why}")));
        file
    }
}

struct Check<'a> {
    path: &'a str,
    reader: &'a mut Reader,
    defaults: &'a Defaults,
    /// Each after its line. None quotes an address or what `keyEnv` holds, which may be a secret.
    problems: Vec<(u64, String)>,
}

impl Check<'_> {
    fn file(&mut self, text: &str) -> ModelsFile {
        let written = match serde_saphyr::from_str::<Option<Written>>(text) {
            Ok(written) => written.unwrap_or_default(),
            Err(error) => {
                let (line, why) = yaml::explain(&error, text);
                let is_key =
                    ["`key`", "`apiKey`", "`api_key`", "`token`"].iter().any(|name| why.contains(name));
                let no_key =
                    "no key is written in this file; put it in a variable, and name that under `keyEnv`";
                self.problems.push((line, if is_key { no_key.into() } else { why }));
                return ModelsFile::default();
            }
        };
        if written.models.is_empty() {
            self.problems.push((1, "it names no model; list them under `models:`".into()));
        }
        let mut models = BTreeMap::new();
        for (name, model) in &written.models {
            let line = model.referenced.line();
            let name = yaml::unquoted(name).to_lowercase();
            if !matches!(ModelChoice::of(&name), ModelChoice::Named(_)) {
                self.problems.push((line, format!("no model can be called `{name}`; give it another name, and put that after `{name}:` at the top")));
            } else if name.is_empty() || name.chars().count() > MOST_NAME_CHARS {
                self.problems.push((line, format!("a model's name has 1 to {MOST_NAME_CHARS} characters")));
            }
            let model = self.model(&name, line, &model.value);
            if models.insert(name.clone(), model).is_some() {
                self.problems.push((line, format!("two models are called `{name}`; rename one")));
            }
        }
        let key_variables = written.models.values().filter_map(|model| model.value.key_env.as_ref());
        let mut reference = |text: &Text| {
            self.value(text, |name| match name.to_lowercase() {
                name if models.contains_key(&name) => Ok(name),
                name => Err(no_such("model", &name, models.keys().map(String::as_str))),
            })
        };
        ModelsFile {
            default: reference(&written.default),
            fast: reference(&written.fast),
            models,
            key_variables: key_variables.map(|name| yaml::unquoted(&name.value).into()).collect(),
            is_broken: false,
        }
    }

    fn model(&mut self, name: &str, line: u64, written: &WrittenModel) -> Model {
        let api = self.value(&written.api, |api| {
            Api::named(api).ok_or_else(|| no_such("`api`", api, Api::ALL.map(Api::name)))
        });
        let is_http = api.is_some_and(|api| !api.is_program());
        let needed = [
            ("api", &written.api, true),
            ("endpoint", &written.endpoint, is_http),
            ("model", &written.model, is_http),
        ];
        for (key, _, _) in needed.into_iter().filter(|(_, text, is_needed)| *is_needed && text.is_none()) {
            self.problems.push((line, format!("`{key}` is missing from the model `{name}`; add it")));
        }
        let misplaced = [
            ("program", &written.program, is_http),
            ("apiVersion", &written.api_version, api != Some(Api::Azure)),
            ("endpoint", &written.endpoint, api == Some(Api::CopilotCli)),
        ];
        for (key, text, _) in
            misplaced.into_iter().filter(|(.., is_misplaced)| *is_misplaced && api.is_some())
        {
            self.value::<()>(text, |_| Err(format!("`{key}` has no meaning for this `api`; remove it")));
        }

        let key = written.key_env.as_ref().map(|name| key(yaml::unquoted(&name.value), self.reader));
        let endpoint = self.value(&written.endpoint, |url| {
            web_url(url).ok_or("`endpoint` must be an address that starts with https:// or http://".into())
        });
        let beside_file = Path::new(self.path).parent().unwrap_or(Path::new(""));
        let entry = Entry {
            api,
            endpoint: endpoint.or_else(|| short::program_endpoint(api?, self.reader)),
            model: self.value(&written.model, |model| Ok(model.to_owned())),
            key: key.and_then(|key| self.value(&written.key_env, |_| key)).unwrap_or_default(),
            api_version: self.value(&written.api_version, |version| Ok(version.to_owned())),
            program: self.value(&written.program, |program| {
                Ok(if Path::new(program).components().count() > 1 {
                    beside_file.join(program)
                } else {
                    program.into()
                })
            }),
            cache_marks: self.value(&written.cache_marks, |flag| {
                flag.to_lowercase().parse().map_err(|_| "`cacheMarks` must be true or false".into())
            }),
            limits: self.limits(written),
            is_roomy: true,
        };
        let key_variable = written.key_env.as_ref().map(|name| yaml::unquoted(&name.value));
        entry.into_model(name, self.remedies(name, key_variable), self.defaults)
    }

    fn limits(&mut self, written: &WrittenModel) -> Limits {
        let unpriced = WrittenPrice::default();
        let price = written.price.as_ref().map_or(&unpriced, |price| &price.value);
        if let Some(written) =
            written.price.as_ref().filter(|_| price.input.is_none() || price.output.is_none())
        {
            self.problems.push((written.referenced.line(), "`price` needs both `input` and `output`".into()));
        }
        Limits {
            input_price: self.price(&price.input),
            cached_input_price: self.price(&price.cached_input),
            cache_write_price: self.price(&price.cache_write),
            output_price: self.price(&price.output),
            context_tokens: self.whole("contextTokens", &written.context_tokens, CONTEXT_TOKENS),
            max_output_tokens: self.whole("maxOutputTokens", &written.max_output_tokens, OUTPUT_TOKENS),
            concurrency: self.whole("concurrency", &written.concurrency, CONCURRENCY),
            reasoning_effort: self.value(&written.reasoning_effort, |given| {
                let efforts = EFFORTS.map(|(name, _)| name);
                efforts
                    .into_iter()
                    .find(|name| name.eq_ignore_ascii_case(given))
                    .ok_or_else(|| no_such("effort", given, efforts))
            }),
            timeout: self
                .whole("timeoutMs", &written.timeout_ms, MILLIS)
                .map(|millis| Duration::from_millis(millis.into())),
        }
    }

    fn price(&mut self, text: &Text) -> Option<Usd> {
        // Some vendors publish prices for one token, which would switch the caps off.
        let is_for_one =
            |amount: &str| amount.parse().is_ok_and(|dollars: f64| dollars > 0.0 && dollars < 0.001);
        self.value(text, |amount| {
            let wanted =
                "a price is US dollars for a million tokens, such as 1.25, with no sign or separator";
            dollars(amount).filter(|_| !is_for_one(amount)).ok_or(wanted.into())
        })
    }

    fn whole(&mut self, key: &str, text: &Text, range: RangeInclusive<u32>) -> Option<u32> {
        self.value(text, |number| {
            let wanted = || {
                format!(
                    "`{key}` must be a whole number from {} to {}, in digits alone",
                    range.start(),
                    range.end()
                )
            };
            number.replace('_', "").parse().ok().filter(|number| range.contains(number)).ok_or_else(wanted)
        })
    }

    fn value<T>(&mut self, text: &Text, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let text = text.as_ref()?;
        parse(yaml::unquoted(&text.value))
            .map_err(|why| self.problems.push((text.referenced.line(), why)))
            .ok()
    }

    fn remedies(&self, name: &str, key_variable: Option<&str>) -> Remedies {
        let file = Path::new(self.path).file_name().unwrap_or_default().display();
        let of = |key: &str| format!("`{key}` of `{name}` in {file}");
        let mut remedies = Remedies::default();
        remedies.api = of("api");
        remedies.endpoint = of("endpoint");
        remedies.model = of("model");
        remedies.key = key_variable.map_or_else(|| of("keyEnv"), str::to_owned);
        remedies.program = of("program");
        remedies.api_version = of("apiVersion");
        remedies.timeout = of("timeoutMs");
        remedies.output_limit = of("maxOutputTokens");
        remedies.window = of("contextTokens");
        remedies.concurrency = of("concurrency");
        remedies.reasoning_effort = of("reasoningEffort");
        remedies
    }
}

/// A key that was pasted in place of a name must not be repeated in a later message, so a name that is not set must look like one.
fn key(variable: &str, reader: &mut Reader) -> Result<Key, String> {
    let is_name = variable.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    match reader.key(variable) {
        Key::Missing(_) if !is_name => {
            Err("`keyEnv` must be the name of an environment variable, such as OPENAI_API_KEY, with no $ and never the key itself".into())
        }
        key => Ok(key),
    }
}

fn no_such<'a>(kind: &str, given: &str, valid: impl IntoIterator<Item = &'a str>) -> String {
    format!("there is no {kind} `{}`; {}", first_chars(given, MOST_NAME_CHARS), choices(given, valid))
}
