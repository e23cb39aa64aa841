//! The routing table, the roster and the profiles. Columns are found by their headers.

use squad_core::{Member, Profile, Role, RoutingRow};

use crate::table::{Table, items};

pub(crate) fn routing(tables: &[Table<'_>]) -> Option<Vec<RoutingRow>> {
    tables.iter().find_map(|table| {
        let (pattern, roles) = (table.column("pattern").or(table.column("keyword"))?, table.column("role")?);
        let rows = table.rows().map(|row| RoutingRow {
            keywords: items(&row[pattern]).map(str::to_lowercase).collect(),
            targets: items(&row[roles]).map(without_optional).collect(),
            optional: items(&row[roles])
                .filter(|item| without_optional(item) != *item)
                .map(without_optional)
                .collect(),
        });
        Some(rows.filter(|row| !row.keywords.is_empty()).collect())
    })
}

fn without_optional(target: &str) -> String {
    let cut = target.to_ascii_lowercase().strip_suffix("(optional)").map_or(target.len(), str::len);
    target[..cut].trim_end().into()
}

pub(crate) fn members(tables: &[Table<'_>]) -> Option<Vec<Member>> {
    tables.iter().find_map(|table| {
        let (role, primary) = (table.column("role")?, table.column("primary")?);
        let (member_name, alternates) = (table.column("member name"), table.column("alternate"));
        let is_name = |cell: &String| {
            cell.contains(char::is_alphanumeric) && !cell.to_lowercase().contains("thin charter")
        };
        let members =
            table.rows().filter(|row| is_name(&row[role]) && is_name(&row[primary])).map(|row| Member {
                role: Role::new(&row[role]),
                member_name: member_name.map(|column| row[column].clone()).filter(is_name),
                agent: row[primary].clone(),
                alternates: alternates
                    .into_iter()
                    .flat_map(|column| items(&row[column]))
                    .map(str::to_owned)
                    .collect(),
            });
        Some(members.collect())
    })
}

pub(crate) fn profiles(tables: &[Table<'_>]) -> Vec<Profile> {
    let found = tables.iter().find_map(|table| {
        let (name, members) = (table.column("profile")?, table.column("members")?);
        let profiles = table.rows().filter(|row| !row[name].is_empty());
        Some(
            profiles
                .map(|row| Profile {
                    name: row[name].to_lowercase(),
                    roles: items(&row[members]).map(Role::new).collect(),
                })
                .collect(),
        )
    });
    found.unwrap_or_default()
}
