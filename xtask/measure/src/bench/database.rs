//! A large database of OpenCode's: a few sessions in the real host's own tables, copied until it has the size.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use rig::{Host, Value, Version, json, wait_until};
use rusqlite::{Connection, params};

use super::Bench;
use crate::bill::{INPUT_PRICE, Prices};
use crate::conversation::{play, progress};

const FILE: &str = ".local/share/opencode/opencode.db";
/// How much later each copy of the sessions is than the last.
const COPY_INTERVAL_MS: i64 = 6 * 3_600_000;

/// A stopped host with the database in its home, and that file.
pub fn fill(bench: &Bench, version: Version) -> (Host, PathBuf) {
    let mut host = match &bench.exports {
        Some(folder) => with_exports(folder),
        None => play("seed", Host::builder(Version::V1), bench.shape, Prices::Prefix).host,
    };
    host.stop();
    if version == Version::V2 {
        host = migrated(&host);
    }
    let file = host.home().join(FILE);
    multiply(&open(&host), version, bench.database_mb);
    (host, file)
}

fn open(host: &Host) -> Connection {
    Connection::open(host.home().join(FILE)).expect("open the host's database")
}

/// The rows are written directly, since `opencode import` refuses an export with redacted ids.
fn with_exports(folder: &Path) -> Host {
    let host = Host::builder(Version::V1).start();
    host.session();
    let db = open(&host);
    let files = fs::read_dir(folder).expect("list the exports").flatten().map(|entry| entry.path());
    for (number, export) in files.filter_map(|file| read_export(&file)).enumerate() {
        insert(&db, &format!("ses_{number:026}"), export).expect("insert an export");
    }
    host
}

fn read_export(file: &Path) -> Option<Value> {
    let (bytes, mut unpacked) = (fs::read(file).ok()?, Vec::new());
    let is_packed = flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut unpacked).is_ok();
    let export: Value = serde_json::from_slice(if is_packed { &unpacked } else { &bytes }).ok()?;
    export["messages"].is_array().then_some(export)
}

fn insert(db: &Connection, session: &str, mut export: Value) -> rusqlite::Result<()> {
    let (info, write) = (export["info"].take(), db.unchecked_transaction()?);
    write.execute(
        "INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated)
         SELECT ?1, project_id, ?1, directory, ?2, ?3, ?4, ?4 FROM session LIMIT 1",
        params![session, info["title"].as_str(), info["version"].as_str(), info["time"]["created"].as_i64()],
    )?;
    let mut parent = Value::Null;
    for (number, message) in export["messages"].as_array_mut().into_iter().flatten().enumerate() {
        let (id, time) =
            (format!("msg_{}{number:06}", &session[10..]), message["info"]["time"]["created"].as_i64());
        if message["info"]["role"] == "user" {
            parent = json!(id);
        } else {
            message["info"]["parentID"] = parent.clone();
        }
        let row = params![id, session, time, stored(&mut message["info"])];
        write.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?3, ?4)", row)?;
        for (place, part) in message["parts"].as_array_mut().into_iter().flatten().enumerate() {
            let row = params![format!("prt_{}{place:04}", &id[8..]), id, session, time, stored(part)];
            write.execute("INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?4, ?5)", row)?;
        }
    }
    write.commit()
}

/// A message or a part as V1 stores it. It is given a cost, since ccusage looks one up where there is none.
fn stored(record: &mut Value) -> String {
    if let Some(fields) = record.as_object_mut() {
        fields.retain(|name, _| !["id", "sessionID", "messageID"].contains(&name.as_str()));
    }
    if record["tokens"].is_object() {
        let shares = [
            ("/input", 1.0),
            ("/cache/read", 0.1),
            ("/cache/write", 1.25),
            ("/output", 5.0),
            ("/reasoning", 5.0),
        ];
        let count = |kind| record["tokens"].pointer(kind).and_then(Value::as_f64).unwrap_or(0.0);
        record["cost"] =
            json!(shares.map(|(kind, share)| count(kind) * share).iter().sum::<f64>() * INPUT_PRICE / 1e6);
    }
    record.to_string()
}

/// A V2 that has taken over V1's sessions, with V1's own copies deleted.
fn migrated(v1: &Host) -> Host {
    let host = Host::builder(Version::V2).build();
    let file = host.write(&format!("~/{FILE}"), "");
    open(v1).execute("VACUUM INTO ?", [file.to_string_lossy()]).expect("copy the database");
    host.start();
    let is_done = "SELECT 1 FROM kv WHERE key = 'migration.v1-v2' AND value ->> 'phase' = 'completed'";
    wait_until("V2 to copy the sessions", || open(&host).query_row(is_done, [], |_| Ok(())).is_ok());
    host.stop();
    open(&host)
        .execute_batch("DELETE FROM part; DELETE FROM message; DELETE FROM session; VACUUM")
        .expect("empty V1's tables");
    host
}

fn multiply(db: &Connection, version: Version, megabytes: u64) {
    db.execute_batch("PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF").expect("set up the connection");
    let tables: &[&str] = version.pick(&["session", "message", "part"], &["session_v2", "session_message"]);
    let statements: Vec<_> = tables.iter().map(|table| copy_statement(db, table)).collect();
    for copy in 1.. {
        let size = "SELECT page_count * page_size / 1000000 FROM pragma_page_count, pragma_page_size";
        let size: u32 = db.query_row(size, [], |row| row.get(0)).expect("read the database's size");
        progress(&format!("{version} database, MB"), size as usize, megabytes as usize);
        if u64::from(size) >= megabytes {
            return;
        }
        for statement in &statements {
            db.execute(statement, params![format!("{copy:05}"), copy * COPY_INTERVAL_MS])
                .expect("copy the sessions");
        }
    }
}

/// Copies a table's present rows, with `?1` put into each id and `?2` added to each time.
fn copy_statement(db: &Connection, table: &str) -> String {
    let copied = |column: String| match column.as_str() {
        "id" | "session_id" | "message_id" | "parent_id" => {
            format!("substr({column}, 1, 4) || ?1 || substr({column}, 5)")
        }
        "time_created" | "time_updated" => format!("{column} + ?2"),
        "data" if table != "part" => "json_set(data, '$.time.created', time_created + ?2)".into(),
        _ => column,
    };
    let mut select = db.prepare("SELECT name FROM pragma_table_info(?)").expect("ask for the columns");
    let columns = select.query_map([table], |row| row.get(0)).expect("list the columns").flatten();
    let columns: Vec<_> = columns.map(copied).collect();
    let last: i64 =
        db.query_row(&format!("SELECT max(rowid) FROM {table}"), [], |row| row.get(0)).expect("find a row");
    format!("INSERT INTO {table} SELECT {} FROM {table} WHERE rowid <= {last}", columns.join(", "))
}
