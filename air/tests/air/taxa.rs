use exine_air::{Group, Taxa};

use crate::support::*;

fn printed(taxa: &Taxa) -> String {
    let mut text = Vec::new();
    taxa.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn spellings_lead_to_one_name() {
    let taxa = Taxa::builtin();
    for name in [" betula ", "BETU", "Birke", "bouleau", "Betula sp.", "betula_spp", "kabetud0", "pollen_betula"] {
        assert_eq!(taxa.canonical(name), "Betula");
    }
    for name in ["Gramineae", "GRÄSER", "Gra\u{308}ser", "graminees"] {
        assert_eq!(taxa.canonical(name), "Poaceae");
    }
    assert_eq!(["Unknown", "Total pollen", " ../x "].map(|name| taxa.canonical(name)), ["unknown", "total", "../x"]);
}

#[test]
fn a_species_is_under_its_genus_and_not_merged_with_it() {
    let taxa = Taxa::builtin();
    assert_eq!(taxa.canonical("corylus_avellana"), "corylus_avellana");
    assert_eq!(["corylus_avellana", "hazel"].map(|name| taxa.parent(name)), [Some("Corylus"), Some("Betulaceae")]);
    for name in ["Betulaceae", "ash tree", "Carpinus Ostrya", "Carpinus / Ostrya", "unknown", "Böhmeria ü"] {
        assert_eq!(taxa.parent(name), None, "{name}");
    }
    assert_eq!((taxa.group("Corylus avellana"), taxa.year_start("Corylus avellana")), (Some(Group::Tree), 6));
    assert_eq!((taxa.group("Secale"), taxa.year_start("Betula")), (Some(Group::Grass), 1));
}

#[test]
fn the_printed_table_reads_back_and_every_taxon_has_a_group() {
    let (taxa, text) = (Taxa::builtin(), printed(&Taxa::builtin()));
    assert_eq!(printed(&Taxa::builtin().extended(&sheet(&text)).unwrap()), text);
    assert!(text.lines().skip(1).all(|line| taxa.group(line.split(',').next().unwrap()).is_some()));
}

#[test]
fn a_users_file_adds_renames_and_merges() {
    let text =
        "Our taxa\n\nName;Synonyms\nBetula;koivu\nGramineae;Poaceae\nCupressaceae;Taxus, Taxaceae\nNothofagus;beech";
    let taxa = Taxa::builtin().extended(&sheet(text)).unwrap();
    let names = ["koivu", "birch", "grasses", "yew", "beech"].map(|name| taxa.canonical(name));
    assert_eq!(names, ["Betula", "Betula", "Gramineae", "Cupressaceae", "Nothofagus"]);
    assert_eq!(["Betula", "Phleum"].map(|name| taxa.parent(name)), [Some("Betulaceae"), Some("Gramineae")]);
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    for (text, words) in [
        ("name,parent\nA,B", ["line 2", "\"B\""]),
        ("name,parent\nA,B\nB,A", ["line 2", "circle"]),
        ("name,synonyms\nA,x\nB,X", ["line 3", "line 2"]),
        ("name,group\nA,shrub", ["line 2", "shrub"]),
        ("name,year_start\nA,13", ["line 2", "month"]),
        ("name,parnet\nA,", ["line 1", "parnet"]),
        ("name\nTotal", ["line 2", "kept"]),
        ("Betula,Alnus", ["no header", "name"]),
    ] {
        assert_refused(Taxa::builtin().extended(&sheet(text)), &words);
    }
}
