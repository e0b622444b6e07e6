//! The names of the tools that headroom gives the model.

pub(crate) const RETRIEVE: &str = "headroom_retrieve";
pub(crate) const SEARCH: &str = "headroom_search";
pub(crate) const COMPRESS: &str = "headroom_compress";
pub(crate) const STATUS: &str = "headroom_status";
pub(crate) const FOLD: &str = "acp_compress";

pub(crate) fn includes(tool: &str) -> bool {
    [RETRIEVE, SEARCH, COMPRESS, STATUS, FOLD].contains(&tool)
}
