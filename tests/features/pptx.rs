//! Reads a deck back, by following its relationships as PowerPoint does.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{Cursor, Read},
    rc::Rc,
};

use zip::ZipArchive;

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const SHAPES: [&str; 5] = ["sp", "grpSp", "cxnSp", "graphicFrame", "pic"];

/// A zip's files by path.
pub type Files = BTreeMap<String, Vec<u8>>;

pub fn unzip(bytes: &[u8]) -> Files {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let mut files = Files::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).unwrap();
        let path = entry.name().unwrap().into_owned();
        let mut content = Vec::new();
        entry.read_to_end(&mut content).unwrap();
        files.insert(path, content);
    }
    files
}

/// An XML element. Names have no prefix, except for the attribute `r:id`.
pub struct Element {
    pub name: String,
    /// The text directly inside it.
    pub value: String,
    pub children: Vec<Element>,
    attributes: BTreeMap<String, String>,
}

impl Element {
    fn parse(path: &str, bytes: &[u8]) -> Self {
        let text = str::from_utf8(bytes).unwrap();
        let document = roxmltree::Document::parse(text).unwrap_or_else(|error| panic!("{path}: {error}"));
        Self::of(document.root_element())
    }

    fn of(node: roxmltree::Node<'_, '_>) -> Self {
        let attributes = node.attributes().map(|attribute| {
            let prefix = if attribute.namespace() == Some(RELATIONSHIPS) { "r:" } else { "" };
            (format!("{prefix}{}", attribute.name()), attribute.value().to_owned())
        });
        Self {
            name: node.tag_name().name().to_owned(),
            value: node.text().unwrap_or_default().to_owned(),
            children: node.children().filter(|child| child.is_element()).map(Self::of).collect(),
            attributes: attributes.collect(),
        }
    }

    /// Empty if it is absent.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    /// Zero if it is absent.
    pub fn number(&self, name: &str) -> i64 {
        self.attributes.get(name).map_or(0, |value| value.parse().unwrap())
    }

    fn descendants(&self) -> Vec<&Self> {
        let mut found = Vec::new();
        for child in &self.children {
            found.push(child);
            found.extend(child.descendants());
        }
        found
    }

    /// Its descendants of that name, in the document's order.
    pub fn all(&self, name: &str) -> Vec<&Self> {
        self.descendants().into_iter().filter(|element| element.name == name).collect()
    }

    #[track_caller]
    pub fn first(&self, name: &str) -> &Self {
        let found = self.all(name);
        assert!(!found.is_empty(), "<{}> holds no <{name}>", self.name);
        found[0]
    }

    /// The values of its descendants of that name.
    pub fn values(&self, name: &str) -> Vec<&str> {
        self.all(name).into_iter().map(|element| element.value.as_str()).collect()
    }

    /// Each paragraph's level and text.
    pub fn paragraphs(&self) -> Vec<(i64, String)> {
        let mut paragraphs = Vec::new();
        for paragraph in self.all("p") {
            let level = paragraph.all("pPr").first().map_or(0, |properties| properties.number("lvl"));
            paragraphs.push((level, paragraph.values("t").concat()));
        }
        paragraphs
    }

    pub fn levels(&self) -> Vec<i64> {
        self.paragraphs().into_iter().map(|(level, _)| level).collect()
    }

    /// Its paragraphs, one a line.
    pub fn text(&self) -> String {
        let lines: Vec<String> = self.paragraphs().into_iter().map(|(_, text)| text).collect();
        lines.join("\n")
    }

    /// The text of each shape within it that has any.
    pub fn texts(&self) -> Vec<String> {
        self.all("sp").into_iter().map(Self::text).filter(|text| !text.is_empty()).collect()
    }

    /// The shapes within it, with those inside groups.
    fn nested_shapes(&self) -> Vec<&Self> {
        self.descendants().into_iter().filter(|element| element.is_shape()).collect()
    }

    fn is_shape(&self) -> bool {
        SHAPES.contains(&self.name.as_str())
    }

    pub fn shape_name(&self) -> &str {
        self.first("cNvPr").attribute("name")
    }
}

pub struct Deck {
    /// A file of an embedded workbook is at `{workbook's path}/{its own path}`.
    pub files: Rc<Files>,
}

impl Deck {
    pub fn open(bytes: &[u8]) -> Self {
        let mut files = unzip(bytes);
        let workbooks: Vec<String> = files.keys().filter(|path| path.ends_with(".xlsx")).cloned().collect();
        for workbook in workbooks {
            let inner = unzip(&files[&workbook]);
            files.extend(inner.into_iter().map(|(path, content)| (format!("{workbook}/{path}"), content)));
        }
        Self { files: Rc::new(files) }
    }

    pub fn presentation(&self) -> Part {
        Part::open(&self.files, "ppt/presentation.xml")
    }

    pub fn properties(&self) -> Element {
        Part::open(&self.files, "docProps/core.xml").xml
    }

    pub fn slides(&self) -> Vec<Part> {
        self.presentation().listed("sldId")
    }

    pub fn layout_names(&self) -> Vec<String> {
        let masters = self.presentation().listed("sldMasterId");
        masters[0].listed("sldLayoutId").iter().map(Part::name).collect()
    }

    /// Every part parses, every relationship arrives, and no slide uses a shape id twice.
    pub fn assert_sound(&self) {
        for path in self.files.keys().filter(|path| path.ends_with(".xml") || path.ends_with(".rels")) {
            let root = Element::parse(path, &self.files[path]);
            let Some((folder, _)) = path.rsplit_once("_rels/") else { continue };
            for link in root.children.iter().filter(|link| link.attribute("TargetMode") != "External") {
                let target = resolve(folder, link.attribute("Target"));
                assert!(self.files.contains_key(&target), "{path} points to {target}, which is missing");
            }
        }
        for slide in self.slides() {
            let mut ids = BTreeSet::new();
            for shape in slide.xml.nested_shapes() {
                let id = shape.first("cNvPr").number("id");
                assert!(ids.insert(id), "{} uses the id {id} twice", slide.path);
            }
        }
    }
}

/// The path that `target` means to a part in `folder`.
fn resolve(folder: &str, target: &str) -> String {
    let start = if target.starts_with('/') { "" } else { folder };
    let mut path = Vec::new();
    for segment in start.split('/').chain(target.split('/')) {
        match segment {
            "" | "." => {}
            ".." => path.truncate(path.len().saturating_sub(1)),
            _ => path.push(segment),
        }
    }
    path.join("/")
}

/// A slide, a chart or any other XML file of a deck.
pub struct Part {
    pub xml: Element,
    path: String,
    files: Rc<Files>,
}

impl Part {
    fn open(files: &Rc<Files>, path: &str) -> Self {
        let content = files.get(path).unwrap_or_else(|| panic!("the deck has no {path}"));
        Self { xml: Element::parse(path, content), path: path.to_owned(), files: Rc::clone(files) }
    }

    fn relationships(&self) -> Vec<Element> {
        let (folder, name) = self.path.rsplit_once('/').unwrap();
        Self::open(&self.files, &format!("{folder}/_rels/{name}.rels")).xml.children
    }

    fn path_of(&self, target: &str) -> String {
        resolve(self.path.rsplit_once('/').unwrap().0, target)
    }

    /// What an element of this part points to by its `r:id`.
    pub fn target(&self, element: &Element) -> String {
        let links = self.relationships();
        let link = links.iter().find(|link| link.attribute("Id") == element.attribute("r:id"));
        link.unwrap().attribute("Target").to_owned()
    }

    fn follow(&self, element: &Element) -> Self {
        Self::open(&self.files, &self.path_of(&self.target(element)))
    }

    /// The parts that its elements of that name point to.
    fn listed(&self, name: &str) -> Vec<Self> {
        self.xml.all(name).into_iter().map(|element| self.follow(element)).collect()
    }

    fn related(&self, kind: &str) -> Option<Self> {
        let wanted = format!("{RELATIONSHIPS}/{kind}");
        let links = self.relationships();
        let link = links.iter().find(|link| link.attribute("Type") == wanted)?;
        Some(Self::open(&self.files, &self.path_of(link.attribute("Target"))))
    }

    fn name(&self) -> String {
        self.xml.first("cSld").attribute("name").to_owned()
    }

    pub fn layout_name(&self) -> String {
        self.related("slideLayout").unwrap().name()
    }

    /// From back to front. A group counts as one.
    pub fn shapes(&self) -> Vec<&Element> {
        self.xml.first("spTree").children.iter().filter(|child| child.is_shape()).collect()
    }

    pub fn shape(&self, name: &str) -> &Element {
        let found = self.xml.nested_shapes().into_iter().find(|shape| shape.shape_name() == name);
        found.unwrap_or_else(|| panic!("{} has no shape named {name}", self.path))
    }

    /// By index. The title's is 0.
    pub fn placeholders(&self) -> BTreeMap<i64, &Element> {
        let shapes = self.shapes().into_iter().filter(|shape| !shape.all("ph").is_empty());
        shapes.map(|shape| (shape.first("ph").number("idx"), shape)).collect()
    }

    pub fn notes(&self) -> Option<String> {
        let page = self.related("notesSlide")?;
        let body = page.shapes().into_iter().find(|shape| shape.first("ph").attribute("type") == "body");
        Some(body.unwrap().text())
    }

    /// The cells of its first table, by row.
    pub fn cells(&self) -> Vec<Vec<&Element>> {
        self.xml.first("tbl").all("tr").into_iter().map(|row| row.all("tc")).collect()
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        self.cells().into_iter().map(|row| row.into_iter().map(Element::text).collect()).collect()
    }

    pub fn charts(&self) -> Vec<Self> {
        self.listed("chart")
    }

    /// `Sheet1` of the workbook behind this chart.
    pub fn sheet(&self) -> Sheet {
        let embedded = self.path_of(&self.target(self.xml.first("externalData")));
        let workbook = Self::open(&self.files, &format!("{embedded}/xl/workbook.xml"));
        let entry = workbook.xml.first("sheet");
        assert_eq!(entry.attribute("name"), "Sheet1");
        Sheet(workbook.follow(entry).xml)
    }
}

#[derive(Debug, PartialEq)]
pub enum Cell {
    Text(String),
    Number(f64),
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self::Text(text.to_owned())
    }

    fn of(cell: &Element) -> Self {
        assert!(cell.all("f").is_empty(), "{} holds a formula", cell.attribute("r"));
        match cell.attribute("t") {
            "inlineStr" => Self::Text(cell.values("t").concat()),
            "" | "n" => Self::Number(cell.first("v").value.parse().unwrap()),
            other => panic!("{} is of the type {other}", cell.attribute("r")),
        }
    }
}

pub struct Sheet(Element);

impl Sheet {
    pub fn rows(&self) -> Vec<Vec<Cell>> {
        self.0.all("row").into_iter().map(|row| row.children.iter().map(Cell::of).collect()).collect()
    }

    /// A cell such as `B1`, or a range within one column such as `A2:A4`.
    pub fn range(&self, range: &str) -> Vec<Cell> {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let column = first.trim_end_matches(char::is_numeric);
        let top: usize = first.strip_prefix(column).unwrap().parse().unwrap();
        let bottom: usize = last.strip_prefix(column).unwrap().parse().unwrap();
        (top..=bottom).map(|row| self.cell(&format!("{column}{row}"))).collect()
    }

    fn cell(&self, place: &str) -> Cell {
        let found = self.0.all("c").into_iter().find(|cell| cell.attribute("r") == place);
        Cell::of(found.unwrap_or_else(|| panic!("{place} is empty")))
    }
}
