//! A project sees its own originals, wherever its folder is, and no other's.

use std::{fs, path::Path, time::SystemTime};

use headroom::{Config, Hash, Headroom, Miss, ProjectIdentity};

use crate::simulation::*;

fn open(root: &Path, folder: &str) -> Headroom {
    let folder = root.join(folder);
    let config = Config::new(folder.to_str().unwrap(), root.join("data"));
    Headroom::new(Config { identity: Some(ProjectIdentity::of(&folder)), ..config })
}

#[test]
fn a_project_is_known_after_a_rename_and_in_a_worktree() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, now) = (&scratch.path().canonicalize().unwrap(), SystemTime::now());
    let finds =
        |folder| ["early", "later", "branch"].map(|word| open(root, folder).search(word, 9).unwrap().len());
    fs::create_dir_all(root.join("first/.git/worktrees/tree")).unwrap();
    // Earlier formats knew a project only by its path.
    Headroom::new(Config::new(root.join("first").to_str().unwrap(), root.join("data")))
        .keep("a", "", "early", now)
        .unwrap();
    open(root, "first").keep("b", "", "later", now).unwrap();

    fs::rename(root.join("first"), root.join("second")).unwrap();
    assert_eq!(finds("second"), [1, 1, 0]);

    fs::create_dir(root.join("tree")).unwrap();
    fs::write(root.join("tree/.git"), "gitdir: ../second/.git/worktrees/tree\n").unwrap();
    fs::write(root.join("second/.git/worktrees/tree/commondir"), "../..\n").unwrap();
    open(root, "tree").keep("c", "", "branch", now).unwrap();
    assert_eq!([finds("tree"), finds("second")], [[1; 3]; 2]);

    fs::create_dir_all(root.join("first/.git")).unwrap();
    assert_eq!(finds("first"), [0; 3], "a new project in the old place");
    fs::remove_dir_all(root.join("second")).unwrap();
    fs::create_dir_all(root.join("second/.git")).unwrap();
    assert_eq!(finds("second"), [1; 3], "a fresh clone in the same place");
}

#[test]
fn a_hash_reaches_nothing_in_another_project_even_if_a_prompt_quotes_it() {
    let mut chat = Chat::new(NO_CACHE);
    chat.test_turn("parser");
    chat.ask("Go on.");
    let hash = Hash::of(&test_log("parser"));
    chat.config.project = "another".into();
    let mut stranger = chat.fork("stranger");
    stranger.history.clear();
    stranger.ask(&format!("Get hash={hash}."));
    assert!(matches!(stranger.headroom.retrieve("stranger", &hash.into(), chat.now), Err(Miss::Unknown(_))));
}
