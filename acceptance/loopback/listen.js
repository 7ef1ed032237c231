// Preloaded into slimjs, which runs any code that it is sent and would listen on every interface.
const { Server } = require("net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (port) {
  return listen.call(this, Number(port), "127.0.0.1");
};
