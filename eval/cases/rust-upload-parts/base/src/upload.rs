//! Splits a file into the parts of a multipart upload.

const PART_BYTES: u32 = 8 * 1024 * 1024;
const MAX_FILE_BYTES: u64 = 50 * 1024 * 1024 * 1024;

pub struct Plan {
    file_bytes: u64,
}

impl Plan {
    /// Returns `None` for a file that is empty or too large.
    pub fn new(file_bytes: u64) -> Option<Self> {
        (1..=MAX_FILE_BYTES).contains(&file_bytes).then_some(Self { file_bytes })
    }

    pub fn part_count(&self) -> u32 {
        self.file_bytes.div_ceil(u64::from(PART_BYTES)) as u32
    }
}
