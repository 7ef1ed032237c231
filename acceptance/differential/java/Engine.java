/** A class in no package, with the name of one that can be imported. */
public class Engine {
  public String everywhere() { return "bare engine"; }
}
