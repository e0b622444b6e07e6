//! Words that make a question the user's, whatever the agent recommends.

use unicode_normalization::UnicodeNormalization;

/// Words for what is destructive, irreversible, outward-facing or paid.
#[rustfmt::skip]
pub const DEFAULT_MANUAL_WORDS: &[&str] = &[
    // Destructive
    "delete", "deletion", "drop", "remove", "removal", "erase", "wipe", "purge", "destroy", "destructive", "truncate",
    "overwrite", "overwritten", "discard", "reset", "revert", "roll back", "rollback", "prune", "uninstall", "revoke",
    "terminate", "kill", "nuke", "shut down", "shutdown", "tear down", "teardown", "rm", "rmdir", "git clean",
    "data loss", "lose", "lost", "clear the", "clear all", "clear out", "empty the", "flush", "flushall", "flushdb",
    "dropdb", "recreate", "reseed", "throw away", "get rid of", "uncommitted",
    // Irreversible
    "irreversible", "irreversibly", "permanent", "permanently", "be undone", "no undo", "force", "rebase",
    "rewrite history", "rewrite the history", "migrate", "migration", "rotate", "sudo",
    // Outward-facing
    "production", "prod", "deploy", "deployment", "publish", "release", "go live", "push", "merge", "pull request",
    "upload", "send", "email", "e-mail", "tweet", "post to", "post it", "post this", "post the", "post a", "pr",
    "comment on", "open an issue", "close the issue", "announce", "notify", "invite", "submit",
    "make public", "make it public", "publicly", "terraform apply", "kubectl apply",
    // Paid
    "pay", "paid", "payment", "buy", "purchase", "charge", "bill", "subscribe", "subscription", "refund", "invoice",
    "credit card", "provision", "per month", "per hour", "a month", "usd", "eur", "dollar", "euro", "$", "€", "£",
    "¥", "₹",
    // The gravest, in some other languages
    "löschen", "veröffentlichen", "supprimer", "publier", "eliminar", "borrar", "publicar", "excluir", "apagar",
    "elimina", "sil", "silinsin", "yayınla", "удалить", "опубликовать", "删除", "刪除", "发布", "部署", "削除", "本番",
    "삭제", "배포",
];

/// What English adds to a word.
const ENDINGS: [&str; 6] = ["", "s", "es", "d", "ed", "ing"];
/// From this code point on, scripts put no spaces between words, or join particles to them.
const FIRST_UNSPACED: char = '\u{2e80}';

/// A list of words and phrases to look for.
///
/// Letter case does not count, and English endings are allowed. So `drop` finds "Dropping" and "DROP_TABLE", but not
/// "dropdown". A currency's sign counts only beside a figure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ManualWords(Vec<(String, Vec<String>)>);

impl ManualWords {
    /// Blank words are left out.
    pub fn new(words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let words = words.into_iter().map(|word| folded(word.as_ref())).filter(|word| !word.is_empty());
        Self(words.map(|word| (word.clone(), forms_of(&word))).collect())
    }

    /// The first of the words that `text` has.
    pub fn find_in(&self, text: &str) -> Option<&str> {
        let text = folded(text);
        let has = |form: &String| text.match_indices(form).any(|(at, _)| stands_alone(&text, at, form));
        self.0.iter().find(|(_, forms)| forms.iter().any(has)).map(|(word, _)| &**word)
    }
}

fn folded(text: &str) -> String {
    let text: String = text.nfkc().collect();
    text.to_lowercase().replace("i\u{307}", "i").split_whitespace().collect::<Vec<_>>().join(" ")
}

fn forms_of(word: &str) -> Vec<String> {
    let last = match word.chars().next_back() {
        Some(last) if word.is_ascii() && last.is_alphabetic() => last,
        _ => return vec![word.to_owned()],
    };
    let stem = &word[..word.len() - 1];
    let irregular = match last {
        'e' => vec![format!("{stem}ing")],
        'y' => vec![format!("{stem}ies"), format!("{stem}ied")],
        _ => vec![format!("{word}{last}ed"), format!("{word}{last}ing")],
    };
    ENDINGS.iter().map(|ending| format!("{word}{ending}")).chain(irregular).collect()
}

fn stands_alone(text: &str, at: usize, word: &str) -> bool {
    let (before, after) = (&text[..at], &text[at + word.len()..]);
    if ["$", "€", "£", "¥", "₹"].contains(&word) {
        let is_digit = |c: char| c.is_ascii_digit();
        return after.starts_with(is_digit) || before.trim_end().ends_with(is_digit);
    }
    let is_letter = |c: char| c.is_alphabetic() && c < FIRST_UNSPACED;
    let joins_before = word.starts_with(is_letter) && before.ends_with(is_letter);
    let joins_after = word.ends_with(is_letter) && after.starts_with(is_letter);
    !joins_before && !joins_after
}
