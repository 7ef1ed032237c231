import fitnesse.testsystems.ExecutionResult;
import fitnesse.testsystems.slim.HtmlTable;
import fitnesse.testsystems.slim.SlimPage;
import fitnesse.testsystems.slim.results.SlimExceptionResult;
import fitnesse.testsystems.slim.results.SlimTestResult;
import fitnesse.testsystems.slim.tables.SlimTable;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.htmlparser.Node;
import org.htmlparser.tags.TableColumn;
import org.json.JSONObject;

/**
 * The coloured cells and rows of a page's result HTML, by place. They are read from the tree that
 * FitNesse prints, since a page with broken markup would not parse back into the same cells.
 */
class Marks {
  private static final Set<String> ROW_CLASSES = Set.of("pass", "fail", "ignore", "error");

  final JSONObject found = new JSONObject();
  private final Map<Node, HtmlTable> calls = new IdentityHashMap<>();

  Marks(SlimPage page) {
    page.getTables().forEach(this::findCalls);
    int number = 0;
    for (HtmlTable table : page.getTableScanner()) read(table, ++number + "");
  }

  private void findCalls(SlimTable table) {
    for (SlimTable child : table.getChildren()) {
      HtmlTable body = (HtmlTable) child.getTable();
      calls.put(body.getTableNode(), body);
      findCalls(child);
    }
  }

  private void read(HtmlTable table, String place) {
    Node[] nodes = table.getTableNode().getChildren().toNodeArray();
    int number = 0;
    int next = 0;
    for (Object row : Marks.<List<?>>field(table, "rows")) {
      String rowPlace = place + "." + ++number;
      int column = 0;
      for (Object cell : Marks.<List<?>>field(row, "cells")) readCell(cell, rowPlace, ++column);
      while (nodes[next++] != Marks.<Node>field(row, "rowNode")) {}
      HtmlTable called = next < nodes.length ? calls.get(contentOf(nodes[next])) : null;
      if (called != null) read(called, rowPlace);
    }
  }

  private static Node contentOf(Node row) {
    return row.getFirstChild() == null ? null : row.getFirstChild().getFirstChild();
  }

  private void readCell(Object cell, String rowPlace, int column) {
    TableColumn node = field(cell, "columnNode");
    String html = node.getChildrenHTML();
    String rowClass = node.getAttribute("class");
    if (column == 1 && rowClass != null && ROW_CLASSES.contains(rowClass)) {
      found.put(rowPlace + ":0", List.of(rowClass, html));
    }
    // A page may write such a span itself, so it counts only if a result could have made it.
    for (ExecutionResult mark : marksGiven(cell)) {
      if (html.contains("<span class=\"" + mark + "\">")) {
        found.put(rowPlace + ":" + column, List.of(mark.toString(), html));
      }
    }
  }

  private static List<ExecutionResult> marksGiven(Object cell) {
    List<ExecutionResult> marks = new ArrayList<>();
    SlimTestResult result = field(cell, "testResult");
    SlimExceptionResult exception = field(cell, "exceptionResult");
    if (result != null) marks.add(result.getExecutionResult());
    if (exception != null) marks.add(exception.getIgnoreExecutionResult());
    if (exception != null) marks.add(exception.getExecutionResult());
    return marks;
  }

  @SuppressWarnings("unchecked")
  static <T> T field(Object owner, String name) {
    try {
      Field field = owner.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return (T) field.get(owner);
    } catch (ReflectiveOperationException failure) {
      throw new AssertionError(failure);
    }
  }
}
