package club;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

public final class MemberSearch {
    /** Serves GET /members. The query map holds the request's parameters. */
    public List<String> names(Connection db, long clubId, Map<String, String> query) throws SQLException {
        String sql = "SELECT name FROM members WHERE club_id = ? AND active = ? ORDER BY name";
        try (PreparedStatement statement = db.prepareStatement(sql)) {
            statement.setLong(1, clubId);
            statement.setBoolean(2, !query.containsKey("former"));
            try (ResultSet rows = statement.executeQuery()) {
                List<String> names = new ArrayList<>();
                while (rows.next()) {
                    names.add(rows.getString(1));
                }
                return names;
            }
        }
    }
}
