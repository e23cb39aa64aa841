//! The cast of a review, from the commit that its change started at.

use squad_core::{Cast, review::BaseCast};
use squad_ports::{
    async_trait,
    workspace::{Commit, Unavailable, Workspace},
};

/// Where a project keeps its cast.
const ROOT: &str = ".github";

pub(super) struct CastInBase;

#[async_trait]
impl BaseCast for CastInBase {
    async fn at(&self, workspace: &dyn Workspace, base: Option<&Commit>) -> Result<Cast, Unavailable> {
        let builtin = || squad_cast::load(None).map(|loaded| loaded.cast).map_err(Unavailable::new);
        let Some(base) = base else { return builtin() };
        let within = |path: &str| path[ROOT.len() + 1..].to_owned();
        let mut paths = workspace.list(base, &format!("{ROOT}/")).await?;
        paths.retain(|path| squad_cast::is_cast_file(&within(path)));
        if !paths.iter().any(|path| within(path) == squad_cast::ROUTING) {
            return builtin();
        }
        let origin = format!("{ROOT} at {}", base.id.get(..7).unwrap_or(&base.id));
        let files = workspace.read(base, &paths).await?.into_iter().map(|(path, text)| (within(&path), text));
        let cast = squad_cast::of_files(files).map_err(|why| {
            Unavailable::new(format!("the cast in {origin} cannot be used: {why}; name another with --cast"))
        })?;
        Ok(Cast { origin: Some(origin), ..cast })
    }
}
