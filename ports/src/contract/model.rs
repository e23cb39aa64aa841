use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use crate::{
    Finish, Fragments, ModelError, Tokens,
    provider::{CacheTokens, ModelProvider, Prompt, ProviderError, Reply},
};

/// What the service behind a provider does with a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scene {
    /// It writes [`Scene::ANSWER`].
    Answers,
    /// The same after some reasoning, and bills [`Scene::TOKENS`], of which 600 were read from its cache and 100 written.
    Counts,
    /// It stops at the output limit.
    ReachesLimit,
    /// It writes ten times the output limit.
    IgnoresLimit,
    /// Its filter withholds the answer.
    Withholds,
    /// It answers 429.
    Throttles,
    /// It answers 500.
    Fails,
    /// It answers 401, and quotes [`Scene::KEY`].
    RefusesKey,
    /// It says that the prompt passes the window.
    RefusesSize,
    /// It hangs up in mid-answer.
    BreaksOff,
    /// It says nothing until the provider's time is up.
    StaysSilent,
}

impl Scene {
    /// Not all of it is ASCII.
    pub const ANSWER: &str = "Héllo, 世界.";
    /// The input counts the cache, and the output counts the reasoning.
    pub const TOKENS: Tokens = Tokens { input: 900, output: 250 };
    /// The provider's credential.
    pub const KEY: &str = "sk-dummy-key-of-the-contract";

    const ALL: [Self; 11] = [
        Self::Answers,
        Self::Counts,
        Self::ReachesLimit,
        Self::IgnoresLimit,
        Self::Withholds,
        Self::Throttles,
        Self::Fails,
        Self::RefusesKey,
        Self::RefusesSize,
        Self::BreaksOff,
        Self::StaysSilent,
    ];
}

/// A stand-in for the service behind a provider.
#[async_trait]
pub trait Stage: Send {
    /// A provider whose service plays `scene`, or `None` if a provider of this kind cannot learn of that.
    async fn set(&mut self, scene: Scene) -> Option<Arc<dyn ModelProvider>>;

    /// The text of each request for an answer that the service has had in this scene.
    fn requests(&self) -> Vec<String>;
}

/// Checks that each call is one attempt, that its reply says what was billed, and that its error decides the right charge.
pub async fn model_provider(stage: &mut dyn Stage) {
    for scene in Scene::ALL {
        let Some(provider) = stage.set(scene).await else {
            assert_ne!(scene, Scene::Answers, "every provider answers");
            continue;
        };
        let prompt = Prompt::new("The rules.".into(), "The data.".into(), "The task.".into(), 777);
        let heard = Arc::new(Mutex::new(String::new()));
        let listener = heard.clone();
        let fragments =
            Fragments::to(move |text| listener.lock().expect("no listener panics").push_str(text));
        let result = provider.answer(&prompt, &fragments).await;

        let requests = stage.requests();
        assert_eq!(requests.len(), 1, "{scene:?} is one attempt, and gave {result:?}");
        let places = prompt.texts().map(|text| requests[0].find(text));
        assert!(
            places[0].is_some() && places[1].is_some() && places[1] < places[2],
            "{scene:?}: {}",
            requests[0]
        );
        assert!(is_right(scene, &result), "{scene:?} gave {result:?}");
        match result {
            Ok(reply) => {
                assert_eq!(*heard.lock().expect("no listener panics"), reply.completion.text, "{scene:?}")
            }
            Err(error) => {
                assert!(!error.to_string().contains(Scene::KEY), "{scene:?} gives away the key: {error}")
            }
        }
    }
}

fn is_right(scene: Scene, result: &Result<Reply, ProviderError>) -> bool {
    let Ok(Reply { completion, cache, response_id, .. }) = result else {
        return matches!(
            (scene, result),
            (Scene::Throttles, Err(ProviderError::Throttled { .. }))
                | (Scene::RefusesSize, Err(ProviderError::TooLarge(_)))
                | (Scene::Fails, Err(ProviderError::Failed(ModelError::Busy { .. })))
                | (Scene::RefusesKey, Err(ProviderError::Failed(ModelError::Refused(_))))
                | (Scene::BreaksOff, Err(ProviderError::Failed(ModelError::Lost(_))))
                | (Scene::StaysSilent, Err(ProviderError::Failed(ModelError::TimedOut(_))))
        );
    };
    let is_whole = completion.finish == Finish::Complete && completion.text == Scene::ANSWER;
    match scene {
        Scene::Answers => is_whole,
        Scene::Counts => {
            is_whole
                && completion.tokens == Some(Scene::TOKENS)
                && *cache == CacheTokens::new(600, 100)
                && response_id.is_some()
        }
        Scene::ReachesLimit => {
            completion.finish == Finish::Cut && completion.tokens.is_some_and(|tokens| tokens.output > 0)
        }
        Scene::IgnoresLimit => {
            completion.finish == Finish::Cut && completion.text.split_whitespace().count() < 3 * 777
        }
        Scene::Withholds => completion.finish == Finish::Filtered,
        _ => false,
    }
}
