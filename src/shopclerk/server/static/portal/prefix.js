// The server's own paths, under whatever prefix it is mounted at.
const prefix = new URL("../..", import.meta.url).pathname.slice(0, -1);

export const own = (path) => prefix + path;
