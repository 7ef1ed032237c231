import fitnesse.reporting.Formatter;
import fitnesse.testsystems.Assertion;
import fitnesse.testsystems.TestPage;
import fitnesse.testsystems.TestResult;
import fitnesse.testsystems.TestSummary;
import fitnesse.testsystems.TestSystem;
import fitnesse.testsystems.slim.SlimPage;
import fitnesse.testsystems.slim.tables.SlimTable;
import fitnesseMain.Arguments;
import fitnesseMain.FitNesseMain;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.logging.Logger;
import org.json.JSONArray;

/**
 * Starts FitNesse for each line of input, which holds its arguments, so that many runs share a JVM.
 * As a formatter plug-in, it adds each page's verdict to the log that the server writes frames in.
 */
public class Witness implements Formatter {
  private static final Logger SUITES = Logger.getLogger("fitnesse.responders.run.SuiteResponder");

  private TestSystem system;
  private JSONArray expectations;

  public static void main(String[] unused) throws IOException {
    PrintStream done = System.out;
    System.setOut(System.err);
    System.setProperty("Formatters", "Witness");
    // A run that fails while it chooses its pages tells no one but this log.
    SUITES.setFilter(
        entry -> {
          if (entry.getThrown() != null) log("failure", entry.getThrown().toString());
          return true;
        });
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null; done.println()) {
      try {
        new FitNesseMain().launchFitNesse(new Arguments(line.split("\t")));
      } catch (Exception | VirtualMachineError failure) {
        log("failure", failure.toString());
      }
    }
    System.exit(0);
  }

  @Override
  public void testSystemStarted(TestSystem started) {
    system = started;
  }

  @Override
  public void testSystemStopped(TestSystem stopped, Throwable cause) {
    if (cause != null) log("failure", cause.toString());
  }

  @Override
  public void testStarted(TestPage page) {
    expectations = new JSONArray();
    log("page", page.getFullPath());
  }

  @Override
  public void testOutputChunk(TestPage page, String html) {}

  @Override
  public void testAssertionVerified(Assertion assertion, TestResult result) {
    String id = assertion.getInstruction().getId();
    if (assertion.getExpectation() instanceof SlimTable.RowExpectation) {
      SlimTable.RowExpectation cell = (SlimTable.RowExpectation) assertion.getExpectation();
      expectations.put(new Object[] {id, cell.getClass().getSimpleName(), cell.getExpected()});
    }
  }

  @Override
  public void testComplete(TestPage page, TestSummary sum) {
    int[] counts = {sum.getRight(), sum.getWrong(), sum.getIgnores(), sum.getExceptions()};
    SlimPage result = Marks.field(system, "slimPage");
    log("verdict", counts, new Marks(result).found, expectations);
  }

  private static void log(Object... event) {
    try (OutputStream log = new FileOutputStream(System.getenv("VERDICT_LOG"), true)) {
      log.write((new JSONArray(event) + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
