use super::fresh_tenant;
use crate::{
    Batch, Collection, Key, MAX_BATCH, MAX_KEY_BYTES, Op, Partition, Record, RunStateStore, Scan, StoreError,
    Timestamp, Version, Write,
};

/// Checks versions, batches, scans, large values and racing writers.
pub async fn run_state_store(store: &dyn RunStateStore) {
    let fresh = || Probe { store, partition: Partition::Tenant(fresh_tenant()) };
    writes_say_what_they_expect(fresh()).await;
    a_version_is_never_reused(fresh()).await;
    a_batch_is_all_or_nothing(fresh()).await;
    a_check_fences_and_changes_nothing(fresh()).await;
    partitions_and_collections_are_sealed(fresh(), fresh()).await;
    any_text_is_a_key(fresh()).await;
    several_records_come_in_the_order_asked_for(fresh()).await;
    scans_are_ordered_and_paged(fresh()).await;
    large_values_are_replaced_whole(fresh()).await;
    a_full_batch_of_large_values_fits(fresh()).await;
    racing_writers_lose_no_update(fresh()).await;
    reclaiming_space_loses_no_record(fresh()).await;
    a_snapshot_shows_no_later_commit(fresh()).await;
}

struct Probe<'a> {
    store: &'a dyn RunStateStore,
    partition: Partition,
}

fn key(name: &str) -> Key {
    Collection::Runs.key(name)
}

impl Probe<'_> {
    async fn commit(&self, writes: Vec<(&str, Op)>) -> Result<Version, StoreError> {
        let writes = writes.into_iter().map(|(name, op)| Write { key: key(name), op }).collect();
        self.store.commit(&self.partition, Batch::new(writes)?).await
    }

    async fn create(&self, name: &str, value: &[u8]) -> Version {
        self.commit(vec![(name, Op::Create(value.into()))]).await.expect("creating works")
    }

    async fn get(&self, name: &str) -> Option<Record> {
        self.store.get(&self.partition, &key(name)).await.expect("reading works")
    }

    async fn value(&self, name: &str) -> Option<Vec<u8>> {
        self.get(name).await.map(|record| record.value)
    }

    async fn names(&self, scan: Scan) -> Vec<String> {
        let records = self.store.scan(&self.partition, &scan).await.expect("scanning works");
        let each = self.store.scan_each(&self.partition, &scan).await.expect("scanning works");
        assert!(each.into_iter().eq(records.iter().cloned().map(Ok)), "both scans give the same records");
        records.into_iter().map(|record| record.key.name).collect()
    }
}

async fn several_records_come_in_the_order_asked_for(probe: Probe<'_>) {
    let names: Vec<String> = (0..40).rev().chain([0]).map(|number| number.to_string()).collect();
    let keys: Vec<Key> = names.iter().map(|name| key(name)).collect();
    let get_each = async || probe.store.get_each(&probe.partition, &keys).await.expect("reading works");
    assert_eq!(get_each().await, vec![None; keys.len()]);
    for name in ["0", "7", "39"] {
        probe.create(name, name.as_bytes()).await;
    }
    for (name, record) in names.iter().zip(get_each().await) {
        assert_eq!(record, probe.get(name).await);
    }
}

async fn writes_say_what_they_expect(probe: Probe<'_>) {
    assert_eq!(probe.get("a").await, None);
    let first = probe.create("a", b"1").await;
    assert_eq!(
        probe.get("a").await,
        Some(Record { key: key("a"), version: first.clone(), value: b"1".into() })
    );
    let second =
        probe.commit(vec![("a", Op::Replace(first.clone(), Vec::new()))]).await.expect("replacing works");

    for stale in [
        ("a", Op::Create(b"x".into())),
        ("a", Op::Replace(first.clone(), b"x".into())),
        ("a", Op::Delete(first.clone())),
        ("missing", Op::Replace(first.clone(), b"x".into())),
        ("missing", Op::Delete(first.clone())),
        ("missing", Op::Check(first)),
    ] {
        assert_eq!(probe.commit(vec![stale]).await, Err(StoreError::Conflict));
    }
    assert_eq!(probe.value("a").await, Some(Vec::new()));
    assert_eq!(probe.get("missing").await, None);

    probe.create("b", b"1").await;
    let removals = vec![("a", Op::Delete(second)), ("b", Op::Clear), ("missing", Op::Clear)];
    probe.commit(removals).await.expect("deleting works");
    probe.commit(vec![("missing", Op::Clear)]).await.expect("clearing nothing works");
    assert!(probe.names(Collection::Runs.scan("", 10)).await.is_empty());
}

async fn a_version_is_never_reused(probe: Probe<'_>) {
    let old = probe.create("a", b"1").await;
    probe.commit(vec![("a", Op::Clear)]).await.expect("deleting works");
    probe.create("a", b"1").await;
    assert_eq!(probe.commit(vec![("a", Op::Delete(old))]).await, Err(StoreError::Conflict));
}

async fn a_batch_is_all_or_nothing(probe: Probe<'_>) {
    let version = probe.create("a", b"1").await;
    probe.create("taken", b"1").await;
    let doomed = vec![
        ("new", Op::Create(b"2".into())),
        ("a", Op::Replace(version, b"2".into())),
        ("taken", Op::Create(b"2".into())),
    ];
    assert_eq!(probe.commit(doomed).await, Err(StoreError::Conflict));
    assert_eq!((probe.value("new").await, probe.value("a").await), (None, Some(b"1".into())));
}

async fn a_check_fences_and_changes_nothing(probe: Probe<'_>) {
    let fence = probe.create("fence", b"1").await;
    let fenced = |name| vec![("fence", Op::Check(fence.clone())), (name, Op::Create(b"x".into()))];
    probe.commit(fenced("early")).await.expect("the fence stands");
    probe
        .commit(vec![("fence", Op::Replace(fence.clone(), b"2".into()))])
        .await
        .expect("a check keeps the version");
    assert_eq!(probe.commit(fenced("late")).await, Err(StoreError::Conflict));
    assert_eq!(probe.get("late").await, None);
}

async fn partitions_and_collections_are_sealed(ours: Probe<'_>, theirs: Probe<'_>) {
    let version = ours.create("a", b"ours").await;
    let system = Probe { store: ours.store, partition: Partition::System };
    for other in [theirs, system] {
        assert_eq!(other.get("a").await, None);
        assert!(other.names(Collection::Runs.scan("", 10)).await.is_empty());
        assert_eq!(other.commit(vec![("a", Op::Delete(version.clone()))]).await, Err(StoreError::Conflict));
    }
    for collection in Collection::ALL.iter().filter(|collection| **collection != Collection::Runs) {
        assert!(ours.names(collection.scan("", 10)).await.is_empty());
    }
}

async fn any_text_is_a_key(probe: Probe<'_>) {
    let longest = "é".repeat(MAX_KEY_BYTES / 2);
    let mut names = vec![
        "",
        "a/b",
        "a\\b",
        "a'b",
        "a#b?c",
        "a%2Fb",
        "a_",
        "A",
        "a",
        " a ",
        "\0\n\u{7f}",
        "🚀",
        "\u{ffff}",
        &longest,
    ];
    for name in &names {
        probe.create(name, name.as_bytes()).await;
    }
    for name in &names {
        assert_eq!(probe.value(name).await.as_deref(), Some(name.as_bytes()));
    }
    names.sort_unstable();
    assert_eq!(probe.names(Collection::Runs.scan("", 100)).await, names);
    assert_eq!(probe.names(Collection::Runs.scan("a%", 100)).await, ["a%2Fb"]);
    assert_eq!(probe.get(&longest.repeat(5)).await, None);
}

async fn scans_are_ordered_and_paged(probe: Probe<'_>) {
    let names: Vec<String> = (0..25).map(|n| format!("run/{n:02}")).collect();
    let others = ["run", "run.", "run0"];
    let creates =
        names.iter().rev().map(String::as_str).chain(others).map(|name| (name, Op::Create(Vec::new())));
    probe.commit(creates.collect()).await.expect("creating works");

    let page = |after: &str| probe.names(Collection::Runs.scan("run/", 10).after(Some(after.into())));
    assert_eq!(page("a").await, names[..10]);
    assert_eq!(page("run/09").await, names[10..20]);
    assert_eq!(page("run/19").await, names[20..]);
    assert!(page("z").await.is_empty());
}

async fn large_values_are_replaced_whole(probe: Probe<'_>) {
    let pattern = |len: usize, seed: usize| (0..len).map(|n| (n / 7 + n * seed) as u8).collect::<Vec<u8>>();
    let mut version = probe.create("big", b"small").await;
    for (seed, len) in [3 << 20, 65_537, 1_200_000, 5].into_iter().enumerate() {
        let value = pattern(len, seed);
        let stale = version.clone();
        version =
            probe.commit(vec![("big", Op::Replace(version, value.clone()))]).await.expect("replacing works");
        let late = probe.commit(vec![("big", Op::Replace(stale, pattern(100_000, 9)))]).await;
        assert_eq!(late, Err(StoreError::Conflict));
        assert!(probe.value("big").await == Some(value), "{len} bytes read back whole");
    }
    assert_eq!(probe.names(Collection::Runs.scan("", 10)).await, ["big"]);
}

async fn a_full_batch_of_large_values_fits(probe: Probe<'_>) {
    let names: Vec<String> = (0..MAX_BATCH).map(|n| format!("{n:03}")).collect();
    let creates = names.iter().map(|name| (name.as_str(), Op::Create(name.repeat(50_000).into())));
    probe.commit(creates.collect()).await.expect("a full batch commits");
    let records =
        probe.store.scan(&probe.partition, &Collection::Runs.scan("", 100)).await.expect("scanning works");
    assert_eq!(records.len(), MAX_BATCH);
    assert!(records.iter().all(|record| record.value == record.key.name.repeat(50_000).as_bytes()));
}

async fn racing_writers_lose_no_update(probe: Probe<'_>) {
    let add_five = || async {
        let mut added = 0;
        while added < 5 {
            let read = probe.get("counter").await;
            let next = read.as_ref().map_or(1, |record| record.value[0] + 1);
            match probe
                .commit(vec![("counter", Op::put(read.map(|record| record.version), vec![next]))])
                .await
            {
                Ok(_) => added += 1,
                Err(error) => assert_eq!(error, StoreError::Conflict),
            }
        }
    };
    futures::future::join_all((0..6).map(|_| add_five())).await;
    assert_eq!(probe.value("counter").await, Some(vec![30]));
}

async fn reclaiming_space_loses_no_record(probe: Probe<'_>) {
    let large = vec![7; 300_000];
    probe.create("kept", &large).await;
    let removed = probe.create("removed", &large).await;
    probe.commit(vec![("removed", Op::Delete(removed))]).await.expect("deleting works");
    let kept = probe.get("kept").await;

    probe.store.reclaim(&probe.partition, Timestamp::MAX).await.expect("reclaiming works");
    assert!(probe.get("kept").await == kept, "a record keeps its value and its version");
}

async fn a_snapshot_shows_no_later_commit(probe: Probe<'_>) {
    let version = probe.create("changed", b"before").await;
    probe.create("removed", b"before").await;
    let all = Collection::Runs.scan("", 10);
    let before = probe.store.scan(&probe.partition, &all).await;
    let Some(snapshot) = probe.store.open_snapshot().await.expect("opening works") else { return };

    let changes = vec![
        ("added", Op::Create(b"after".into())),
        ("changed", Op::Replace(version, b"after".into())),
        ("removed", Op::Clear),
    ];
    probe.commit(changes).await.expect("a snapshot holds up no writer");
    assert_eq!(snapshot.scan(&probe.partition, &all).await, before);
    assert_eq!(probe.value("changed").await, Some(b"after".into()));
}
