use std::path::PathBuf;

use anim_scene::{Document, Film, Scene};

use crate::support::*;

#[test]
fn the_reference_page_is_that_of_the_declarations() {
    let page = std::fs::read_to_string(repository().join("docs/reference.md")).unwrap().replace('\r', "");
    assert!(page == anim_scene::reference(), "run `animator reference > docs/reference.md`");
}

#[test]
fn every_example_and_every_scene_in_the_manual_compiles_without_a_warning() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let examples = repository().join("examples");
    let mut texts: Vec<_> = files(&examples, "toml").into_iter().map(|path| (path.clone(), read(path))).collect();
    // The program's tests follow the tutorial, whose blocks add up to one scene. The libraries' page has a manifest.
    let has_scenes = |page: &PathBuf| !(page.ends_with("tutorial.md") || page.ends_with("libraries.md"));
    for page in files(&repository().join("docs"), "md").into_iter().filter(has_scenes).map(read) {
        let blocks = page.split("```toml").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0.to_owned()));
        texts.extend(blocks.map(|text| (examples.join("scene.toml"), text)));
    }
    assert!(texts.len() > 55);
    for (path, text) in texts {
        let warnings = Document::parse(path, &text).and_then(|document| match document.is_film() {
            true => Ok(Film::compile(&document, None)?.warnings().len()),
            false => Ok(Scene::compile(&document)?.warnings().len()),
        });
        assert_eq!(warnings.unwrap_or_else(|error| panic!("{error}")), 0, "{text}");
    }
}
