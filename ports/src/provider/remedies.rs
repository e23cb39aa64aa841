/// What a remedy calls each setting of one model. Whoever reads the settings knows their names.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remedies {
    /// Which API or program it is behind.
    pub api: String,
    /// Its address.
    pub endpoint: String,
    /// Its name at that address.
    pub model: String,
    /// Its key.
    pub key: String,
    /// The path of its program.
    pub program: String,
    /// The version of Azure's API.
    pub api_version: String,
    /// The time for one answer.
    pub timeout: String,
    /// The tokens for one answer.
    pub output_limit: String,
    /// The tokens for a prompt and its answer together.
    pub window: String,
    /// How many calls it is sent at once.
    pub concurrency: String,
    /// How long it may think.
    pub reasoning_effort: String,
}

impl Default for Remedies {
    fn default() -> Self {
        Self {
            api: "the API".into(),
            endpoint: "the endpoint".into(),
            model: "the model's name".into(),
            key: "the key".into(),
            program: "the program's path".into(),
            api_version: "the API version".into(),
            timeout: "the time limit".into(),
            output_limit: "the output limit".into(),
            window: "the size of the window".into(),
            concurrency: "the number of calls at once".into(),
            reasoning_effort: "the reasoning effort".into(),
        }
    }
}
