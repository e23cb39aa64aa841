//! Runs whose steps the host performs. The plan, the journal and the verdict are those of any run; only the caller of the model differs.

use squad_ports::Finish;

use super::{Answer, Draft, Entry, Next, Performer, Reading, RunFile, State, StepId};
use crate::{
    Denial, Error, Remark,
    budget::{Caps, Usage},
    reasoning::after_reasoning,
    text::comma_list,
};

const MAX_OUTPUT_BYTES: usize = 256 * 1024;

impl RunFile {
    /// The steps that the host is to do now.
    pub fn due_steps(&self) -> Vec<StepId> {
        match (self.run.performer, &self.run.state, self.progress().next()) {
            (Performer::Host, State::Paused, Next::Steps { steps, .. }) => steps,
            _ => Vec::new(),
        }
    }

    /// Such as `3-security`: a role can come up in several waves.
    pub fn step_name(&self, step: StepId) -> String {
        let step = &self.run.plan.steps[step];
        format!("{}-{}", step.wave + 1, step.casting.role)
    }
}

impl Draft {
    /// Unfinished runs of this kind share the cap on held runs, since both wait on someone else.
    pub fn admit_hosted(&self) -> Result<(), Denial> {
        let is_full = self.occupancy.held_besides(self.file.run.id, self.now) >= Caps::HELD_RUNS;
        if is_full { Err(Denial::TooManyHeld(Caps::HELD_RUNS)) } else { Ok(()) }
    }

    /// Records the host's `output` for a step that is due. It must be named, or a repeated call would pass for the next step.
    pub fn take_output(
        &mut self,
        name: Option<&str>,
        output: Option<&str>,
        feedback: &Remark,
    ) -> Result<(), Error> {
        let (file, due) = (&self.file, self.file.due_steps());
        if due.is_empty() {
            return Err(Error::WrongState {
                outcome: file.run.outcome(),
                needed: "waiting for its host",
                verb: "given a step's output",
            });
        }
        let names = comma_list(due.iter().map(|step| file.step_name(*step)));
        let is_named = |step: &StepId| {
            name.is_some_and(|name| {
                name == file.step_name(*step) || name == file.run.plan.steps[*step].casting.role.as_str()
            })
        };
        let step = due.iter().copied().find(is_named);
        let step = step.ok_or_else(|| {
            Error::refused(
                "step_not_due",
                format!("no step can be skipped or done twice; `step` must be one of: {names}"),
            )
        })?;
        let output =
            output.filter(|text| !after_reasoning(text).trim().is_empty() && text.len() <= MAX_OUTPUT_BYTES);
        let output = output.ok_or_else(|| {
            Error::Invalid(format!(
                "`output` must be the answer of {}, in at most {MAX_OUTPUT_BYTES} bytes",
                file.step_name(step)
            ))
        })?;

        let (planned, started_at) = (file.run.plan.steps[step].clone(), file.run.updated_at);
        let reading = Reading::of(planned.duty, output, Finish::Complete);
        let answer = Answer {
            step,
            text: output.into(),
            cut: false,
            gaps: Vec::new(),
            reading,
            usage: Usage::default(),
            started_at,
            finished_at: self.now,
        };
        self.file.journal.push(Entry::Answer(answer));
        if let Some(text) = feedback.text() {
            self.file.journal.push(Entry::Feedback { wave: planned.wave + 1, text });
        }
        if let Next::End(_) = self.file.progress().next() {
            self.file.run.state = State::Completed;
        }
        Ok(())
    }
}
