//! Measures a board on cases whose right answer is known, beside one generic prompt on the same model.
//!
//! Each case is an ordinary review, so the caps hold and paid work is kept. Code does all the scoring.

mod arm;
mod baseline;
mod case;
mod comments;
mod giveaways;
mod making;
mod rate;
mod score;
mod service;

pub use arm::Arm;
pub use case::{Answer, Case, Label, Spot};
pub use giveaways::{Reversal, reverse};
pub use making::{LOOKUP_BYTES, diff_of, files_for_lookups, mended_spots};
pub use rate::{Rate, sign_test};
pub use score::{Judgement, Score};
pub use service::{Ended, Evaluation, due};
