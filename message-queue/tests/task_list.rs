//! Lists of tasks, as people write and save them.

use message_queue::TaskList;

fn tasks(text: &str) -> Vec<String> {
    TaskList::parse(text).tasks
}

#[test]
fn every_way_of_writing_a_list_gives_the_same_tasks() {
    for text in [
        "- One\n- Two\n",
        "* One\r\n* Two",
        "\u{feff}+ One\r+ Two\r",
        "1. One\n\n\n1. Two\n\n",
        " 9) One\n10) Two\n",
        "(1) One\n(2) Two",
        "1.One\n2\\. Two",
        "-One\n-Two",
        "- [ ] One\n- [x] Done\n  with its second line\n- [X] Done\n-[ ] Two\n- [ ]\n-",
        "•\tOne\n•\u{a0}Two",
        "    - One   \n    - Two\t\n",
        "\t- One\n - Two\n",
        "- One\n - Two\n",
        "---\ntitle: Tonight\ntags:\n  - work\n---\n# Tonight\nDo these:\n- One\n## Later\n* * *\n- Two\n\nThanks.\n",
        "---\n- One\n---\n- Two\n",
        "<!--\n- Not this\n-->\n- One\n<!-- - Nor this -->\n- Two\n",
        "```\n- code\n```\n*Emphasis* and 1.5 are text, as is\n2026. A year\n\n- One\n- Two",
    ] {
        assert_eq!(tasks(text), ["One", "Two"], "{text:?}");
    }
}

#[test]
fn a_task_keeps_its_further_lines() {
    let text = "1. Fix the build,\nwhich is red:\n  - first this\n     * then that\n\n   Keep the API.\n\
                2. Run:\n\n```make\nall:\n\t- cc x.c\n\n# done\n```\n\
                - [x](https://example.com) is a link\n\t- and more\n";
    let expected = [
        "Fix the build,\nwhich is red:\n- first this\n  * then that\n\nKeep the API.",
        "Run:\n\n```make\nall:\n\t- cc x.c\n\n# done\n```",
        "[x](https://example.com) is a link\n- and more",
    ];
    assert_eq!(tasks(text), expected);
}

#[test]
fn ticked_items_are_counted() {
    assert_eq!(TaskList::parse("Prose.\n- [x] a\n- [x] b\n"), TaskList { tasks: Vec::new(), ticked: 2 });
}

#[test]
fn what_is_called_off_is_no_task_and_no_task_is_swallowed() {
    for (text, tasks) in [
        ("---\ndate created: today\ntags:\n- work\n---\n- One", &["One"][..]),
        ("- ~~Drop the tables~~\n- [-] Cancelled\n- ~~Old~~ New", &["~~Old~~ New"]),
        ("- One <!-- not now:\n- Two\n-->\n- Strip `<!--`\n- Four", &["One", "Strip `<!--`", "Four"]),
        ("- [x] Phase 1\n  - [x] done\n  - [ ] left over\n- Two", &["left over", "Two"]),
        ("- One\n  ```\n  code\n- Two", &["One\n```\ncode", "Two"]),
        (
            "- One\n-add tests\n1.update docs\n-v is an option",
            &["One", "add tests", "update docs\n-v is an option"],
        ),
        ("[ ] one\n[x] two\n☐ three", &["one", "three"]),
    ] {
        assert_eq!(message_queue::TaskList::parse(text).tasks, tasks, "{text}");
    }
}
