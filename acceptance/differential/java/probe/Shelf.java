package probe;

/** A library. */
public class Shelf {
  private int stock;

  public String toString() { return "Shelf"; }
  public int store() { return ++stock; }
  public String everywhere() { return "probe shelf"; }
  public String belowActor() { return "probe shelf"; }
  public String shelved() { return "probe shelf"; }
  public String byArity(Object a, Object b) { return "probe shelf"; }
}
