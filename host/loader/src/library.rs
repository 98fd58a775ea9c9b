pub fn read(path: &std::path::Path) -> enginebay_api::Result<Vec<u8>> {
    std::fs::read(path).map_err(|error| error.to_string().into())
}
