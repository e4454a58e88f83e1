// Migrations are compiled in, so a new file among them must trigger a rebuild.
fn main() {
    println!("cargo:rerun-if-changed=migrations");
}
