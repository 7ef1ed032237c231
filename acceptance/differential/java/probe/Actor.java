package probe;

import java.util.*;

public class Actor {
  public static class StopTestProbe extends RuntimeException {}
  public static class StopSuiteProbe extends RuntimeException {}
  public static class IgnoreScriptTestProbe extends RuntimeException {}
  public static class IgnoreAllTestsProbe extends RuntimeException {}

  public final Engine systemUnderTest = new Engine();
  public String label = "plain";
  private final String name;
  private int count;

  public Actor(String name) {
    if (name != null && name.equals("broken")) fail();
    if (name != null && name.equals("stop")) stopTest();
    this.name = name;
  }

  public static Actor named(String name) { return new Actor(name); }
  public static String greeting() { return "hello"; }

  public String toString() { return "Actor(" + name + " " + count + ")"; }
  public int bump() { return ++count; }
  public Actor child() { return new Actor("child"); }
  public boolean isSelf(Actor other) { return other == this; }
  public String everywhere() { return "actor"; }
  public String byArity() { return "actor"; }
  public String byType(int number) { return "actor"; }

  public Object echo(Object value) { return value; }
  public Object nothing() { return null; }
  public void rest() {}
  public List<Object> rows(Object first) { return Arrays.asList(first, Arrays.asList("b", null)); }

  public void fail() { throw new IllegalStateException("message:<<probe failed>>"); }
  public void stopTest() { throw new StopTestProbe(); }
  public void stopSuite() { throw new StopSuiteProbe(); }
  public void ignoreScript() { throw new IgnoreScriptTestProbe(); }
  public void ignoreAll() { throw new IgnoreAllTestsProbe(); }
}
