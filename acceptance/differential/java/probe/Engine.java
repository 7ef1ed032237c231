package probe;

/** An actor's system under test. */
public class Engine {
  private int turns;

  public int turn() { return ++turns; }
  public String everywhere() { return "engine"; }
  public String belowActor() { return "engine"; }
  public String byArity(Object a) { return "engine"; }
  public String byType(String text) { return "engine"; }
}
