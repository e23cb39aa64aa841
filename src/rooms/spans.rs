use std::ops::Range;

/// A set of numbers as ranges. An inbox is mostly read in order, so its sets stay a few ranges long however much it holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Spans(pub(crate) Vec<(u64, u64)>);

impl Spans {
    /// The numbers below `end`.
    pub fn up_to(end: u64) -> Self {
        Self((end > 0).then_some((0, end)).into_iter().collect())
    }

    pub fn contains(&self, number: u64) -> bool {
        self.0
            .get(self.0.partition_point(|(_, end)| *end <= number))
            .is_some_and(|(start, _)| *start <= number)
    }

    /// Returns whether it was new.
    pub fn insert(&mut self, number: u64) -> bool {
        if self.contains(number) {
            return false;
        }
        let touching = self.0.partition_point(|(_, end)| *end < number)
            ..self.0.partition_point(|(start, _)| *start <= number + 1);
        let joined = self.0[touching.clone()]
            .iter()
            .fold((number, number + 1), |(start, end), other| (start.min(other.0), end.max(other.1)));
        self.0.splice(touching, [joined]);
        true
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = Vec::new();
        for &(mut start, end) in &self.0 {
            let first = other.0.partition_point(|(_, hole_end)| *hole_end <= start);
            for &(hole_start, hole_end) in
                other.0[first..].iter().take_while(|(hole_start, _)| *hole_start < end)
            {
                rest.extend((start < hole_start).then_some((start, hole_start)));
                start = hole_end;
            }
            rest.extend((start < end).then_some((start, end)));
        }
        Self(rest)
    }

    /// The lowest `count` numbers.
    pub fn first(&self, mut count: u64) -> Self {
        let cut = |&(start, end): &(u64, u64)| {
            let taken = count.min(end - start);
            count -= taken;
            (taken > 0).then_some((start, start + taken))
        };
        Self(self.0.iter().map_while(cut).collect())
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|(start, end)| end - start).sum()
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<u64>> {
        self.0.iter().map(|(start, end)| *start..*end)
    }
}
