//! Which requests have a clear recommendation.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use smart_questions::{Detector, InvalidMarkers, LeftToUser, Question};
use unicode_normalization::UnicodeNormalization;

fn select(questions: &[Question]) -> Result<Vec<Vec<String>>, LeftToUser> {
    Detector::default().select(questions).map(|selection| selection.labels())
}

fn clear() -> Question {
    Question::single("Which?", ["A [SQ:recommended]", "B"])
}

#[test]
fn a_marked_label_is_given_back_as_written() {
    for label in [
        "保存 [SQ:recommended]",
        "حفظ [SQ:recommended]",
        "Save(Recommended)",
        "Save (Recommended) \t\r\n\u{a0}\u{3000}",
        "Kaydet (Önerilen)",
        "Kaydet (O\u{308}nerilen)",
    ] {
        assert_eq!(select(&[Question::single("?", ["Other", label])]), Ok(vec![vec![label.to_owned()]]));
    }
}

#[test]
fn only_an_exact_ending_of_the_label_counts() {
    for label in
        ["(Recommended) A", "A (recommended)", "A (Recommended).", "A Recommended", "A （Recommended）"]
    {
        let mut question = Question::single("Which? (Recommended)", [label]);
        question.choices[0].description = "Best (Recommended)".into();
        assert_eq!(select(&[question]), Err(LeftToUser::NoRecommendation(1)), "{label}");
    }
}

#[test]
fn multiple_choice_takes_all_that_are_marked_and_single_choice_needs_one() {
    let labels = ["A (Recommended)", "B", "C [SQ:recommended]"];
    assert_eq!(select(&[Question::multiple("?", labels)]).unwrap(), [[labels[0], labels[2]]]);
    assert_eq!(select(&[Question::single("?", labels)]), Err(LeftToUser::SeveralRecommendations(1)));
}

#[test]
fn one_unclear_question_leaves_the_whole_request() {
    let twins = Question::multiple("?", ["Café (Recommended)", "Cafe\u{301} (Recommended) "]);
    assert_eq!(select(&[clear(), twins]), Err(LeftToUser::AmbiguousLabel(2)));
    assert_eq!(select(&[clear(), Question::multiple("?", ["A", "B"])]), Err(LeftToUser::NoRecommendation(2)));
    assert_eq!(select(&[clear(), Question::default()]), Err(LeftToUser::NoRecommendation(2)));
    assert_eq!(select(&[]), Err(LeftToUser::NoQuestions));
}

#[test]
fn the_manual_marker_counts_in_every_field() {
    let fields: [fn(&mut Question) -> &mut String; 4] =
        [|q| &mut q.header, |q| &mut q.text, |q| &mut q.choices[1].label, |q| &mut q.choices[1].description];
    for field in fields {
        for marker in ["[SQ:manual]", "[sq:MANUAL]"] {
            let mut question = clear();
            *field(&mut question) = format!("before {marker} after");
            assert_eq!(select(&[clear(), question]), Err(LeftToUser::Manual));
        }
    }
}

#[test]
fn configured_markers_replace_the_defaults() {
    let detector = Detector::new(["(conseille\u{301}) ", "★"]).unwrap();
    assert_eq!(detector.unmarked("Oui (conseillé)").as_deref(), Some("Oui"));
    assert_eq!(detector.unmarked("Yes (Recommended)"), None);
    assert!(detector.instruction().contains("labels with (conseillé);"));
    assert_eq!(Detector::new(["★", " "]), Err(InvalidMarkers::Blank));
    assert_eq!(Detector::new([""; 0]), Err(InvalidMarkers::None));
}

#[test]
fn what_the_model_reads() {
    let detector = Detector::default();
    let checks = Question::multiple("Checks?", ["Lint (Recommended)", "Test (Recommended)"]);
    insta::assert_snapshot!(detector.instruction(), @"In the question tool, end recommended option labels with [SQ:recommended]; a timer may pick them. Never mark a destructive, irreversible or approval-needing choice, not with (Recommended) either; put [SQ:manual] in such a question.");
    insta::assert_snapshot!(detector.select(&[clear(), checks]).unwrap().report(), @r#"The user did not answer, so a timer chose your recommendation: "Which?"="A [SQ:recommended]", "Checks?"="Lint (Recommended), Test (Recommended)". This is not the user's approval: go on, but do nothing destructive or irreversible because of it."#);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_text_is_recommended_with_a_marker_in_either_normal_form(text in "[^$€£¥₹]{0,20}", tail in "\\s{0,3}") {
        let label = format!("{text} (Önerilen){tail}");
        for label in [label.nfc().collect::<String>(), label.nfd().collect()] {
            let unmarked = format!("{label}x");
            prop_assert_eq!(select(&[Question::single("?", [&unmarked, &label])]), Ok(vec![vec![label]]));
        }
    }
}

#[test]
fn words_for_what_cannot_be_taken_back_leave_a_question_to_the_user() {
    let is_left = |text: &str, labels: [&str; 2]| {
        let selected = Detector::default().select(&[Question::single(text, labels)]);
        matches!(selected, Err(LeftToUser::ManualWord(1, _)))
    };
    for text in [
        "Drop the production database?",
        "Run DROP_TABLE now?",
        "Go on with deleting them?",
        "They will be dropped. OK?",
        "Use git push --force-with-lease?",
        "Run `rm -rf build`?",
        "Open a PR against upstream?",
        "Post this comment on the issue?",
        "Empty the bucket?",
        "Throw away your changes?",
        "Upgrade for 20 dollars?",
        "This cannot be\n undone.",
        "Take the plan at $20?",
        "Take the plan at 20 €?",
        "ＤＥＬＥＴＥ it?",
        "データを削除しますか",
        "Tabelle LÖSCHEN?",
    ] {
        assert!(is_left(text, ["Yes (Recommended)", "No"]), "{text}");
        assert!(is_left("Which?", [&format!("{text} (Recommended)"), "No"]), "{text}");
        assert!(!is_left("Which?", ["Wait (Recommended)", text]), "{text}");
    }
    for text in [
        "A dropdown or a list?",
        "Which payload format?",
        "Enforce the skill?",
        "Read $HOME?",
        "Which product?",
    ] {
        assert!(!is_left(text, ["This (Recommended)", "That"]), "{text}");
    }
}
