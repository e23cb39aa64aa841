//! Decks with no cloud: they are kept in the store, and the service itself serves a signed link to each.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use squad_ports::{
    BlobRenderSink, Clock, Collection, Key, Op, Partition, RunStateStore, SecretString, StoreError, TenantId,
    Timestamp, async_trait,
    record::{FIRST_FORMAT, encode_as},
};
use uuid::Uuid;

const SIGNED: &str = "&sig=";

pub struct StoredDecks {
    pub store: Arc<dyn RunStateStore>,
    pub clock: Arc<dyn Clock>,
}

/// Names sort by expiry, so the first of a tenant's decks is the first to go.
fn deck_key(expires: i64, id: &str) -> Key {
    Collection::Decks.key(format!("{expires:012}/{id}"))
}

/// Its second half follows from its owner and its first, so that no two links show that they are one person's.
fn deck_id(owner: &str, random: u64) -> Uuid {
    let digest = Sha256::new().chain_update(random.to_be_bytes()).chain_update(owner).finalize();
    Uuid::from_u64_pair(random, u64::from_be_bytes(std::array::from_fn(|at| digest[at])))
}

#[async_trait]
impl BlobRenderSink for StoredDecks {
    async fn publish(
        &self,
        tenant: &TenantId,
        deck: Vec<u8>,
        expires_at: Timestamp,
    ) -> Result<SecretString, StoreError> {
        self.publish_for(tenant, "", deck, expires_at).await
    }

    async fn publish_for(
        &self,
        tenant: &TenantId,
        owner: &str,
        deck: Vec<u8>,
        expires_at: Timestamp,
    ) -> Result<SecretString, StoreError> {
        let (partition, expires) = (Partition::from(tenant), expires_at.as_second());
        let id = deck_id(owner, Uuid::new_v4().as_u64_pair().0);
        self.remove_expired(tenant).await?;
        self.store
            .write(
                &partition,
                deck_key(expires, &id.to_string()),
                Op::Create(encode_as(FIRST_FORMAT, &BASE64_STANDARD.encode(deck))),
            )
            .await?;
        let link = format!("/decks/{}/{id}/deck.pptx?expires={expires}", hex::encode(tenant.as_str()));
        let signature = self.signer(true).await?.ok_or(StoreError::Conflict)?.chain_update(&link).finalize();
        Ok(format!("{link}{SIGNED}{}", hex::encode(signature.into_bytes())).into())
    }

    async fn count_decks_of(&self, tenant: &TenantId, owner: &str) -> Result<usize, StoreError> {
        Ok(self.decks_of(tenant, owner).await?.len())
    }

    async fn remove_decks_of(&self, tenant: &TenantId, owner: &str) -> Result<(), StoreError> {
        for key in self.decks_of(tenant, owner).await? {
            self.store.write(&tenant.into(), key, Op::Clear).await?;
        }
        Ok(())
    }

    async fn fetch(&self, link: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let Some((tenant, key)) = self.signer(false).await?.and_then(|signer| self.verified(signer, link))
        else {
            return Ok(None);
        };
        let Some(record) = self.store.get(&Partition::Tenant(tenant), &key).await? else { return Ok(None) };
        Ok(BASE64_STANDARD.decode(record.decode::<String>()?).ok())
    }

    async fn remove_expired(&self, tenant: &TenantId) -> Result<(), StoreError> {
        let partition = Partition::from(tenant);
        let now = deck_key(self.clock.now().as_second(), "");
        // One at a time, since a deck is large.
        while let Some(oldest) = self.store.scan_each(&partition, &Collection::Decks.scan("", 1)).await?.pop()
        {
            let key = oldest.map_or_else(|bad| bad.key, |record| record.key);
            if key >= now {
                break;
            }
            self.store.write(&partition, key, Op::Clear).await?;
        }
        Ok(())
    }
}

impl StoredDecks {
    async fn decks_of(&self, tenant: &TenantId, owner: &str) -> Result<Vec<Key>, StoreError> {
        let (mut theirs, mut scan) = (Vec::new(), Collection::Decks.scan("", 1));
        while let Some(deck) = self.store.scan_each(&tenant.into(), &scan).await?.pop() {
            let key = deck.map_or_else(|bad| bad.key, |record| record.key);
            scan = scan.after(Some(key.name.clone()));
            let id = key.name.rsplit('/').next().and_then(|id| id.parse::<Uuid>().ok());
            theirs.extend(id.is_some_and(|id| id == deck_id(owner, id.as_u64_pair().0)).then_some(key));
        }
        Ok(theirs)
    }

    fn verified(&self, signer: Hmac<Sha256>, link: &str) -> Option<(TenantId, Key)> {
        let (signed, signature) = link.split_once(SIGNED)?;
        let signature = Some(signature).filter(|text| !text.contains(char::is_uppercase))?;
        signer.chain_update(signed).verify_slice(&hex::decode(signature).ok()?).ok()?;
        let (place, expires) = signed.strip_prefix("/decks/")?.split_once("/deck.pptx?expires=")?;
        let ((tenant, id), expires) = (place.split_once('/')?, expires.parse().ok()?);
        let tenant = String::from_utf8(hex::decode(tenant).ok()?).ok()?.try_into().ok()?;
        (self.clock.now().as_second() < expires).then(|| (tenant, deck_key(expires, id)))
    }

    /// The key is in the store, so a link works on every process that shares it, and after a restart.
    async fn signer(&self, may_make_key: bool) -> Result<Option<Hmac<Sha256>>, StoreError> {
        let place = Collection::Decks.key("signing-key");
        let mut stored = self.store.get(&Partition::System, &place).await?;
        if stored.is_none() && may_make_key {
            let key = format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple());
            match self
                .store
                .write(&Partition::System, place.clone(), Op::Create(encode_as(FIRST_FORMAT, &key)))
                .await
            {
                Ok(_) | Err(StoreError::Conflict) => {
                    stored = self.store.get(&Partition::System, &place).await?
                }
                Err(error) => return Err(error),
            }
        }
        Ok(stored
            .map(|record| record.decode::<String>())
            .transpose()?
            .and_then(|key| Hmac::new_from_slice(key.as_bytes()).ok()))
    }
}
