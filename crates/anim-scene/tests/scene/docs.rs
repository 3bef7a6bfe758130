use anim_scene::{Document, Film, Scene};

use crate::support::*;

fn files(folder: &str, extension: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(repository().join(folder)).unwrap().map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect()
}

#[test]
fn the_reference_page_is_that_of_the_declarations() {
    let page = std::fs::read_to_string(repository().join("docs/reference.md")).unwrap().replace('\r', "");
    assert!(page == anim_scene::reference(), "run `animator reference > docs/reference.md`");
}

#[test]
fn every_example_and_every_scene_in_the_manual_compiles_without_a_warning() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let mut texts: Vec<String> = files("examples", "toml").into_iter().map(read).collect();
    for page in files("docs", "md").into_iter().map(read) {
        texts.extend(page.split("```toml").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0.to_owned())));
    }
    assert!(texts.len() > 15);
    for text in texts {
        let warnings = Document::parse(repository().join("examples/scene.toml"), &text).and_then(|document| {
            match document.is_film() {
                true => Ok(Film::compile(&document, None)?.warnings().len()),
                false => Ok(Scene::compile(&document)?.warnings().len()),
            }
        });
        assert_eq!(warnings.unwrap_or_else(|error| panic!("{error}")), 0, "{text}");
    }
}
