// What a rater has set, such as the speed, kept from one visit to the next.

export const preferences = new Proxy(
  {},
  {
    get: (_, name) => JSON.parse(localStorage.getItem(`preference:${name}`)),
    set(_, name, value) {
      localStorage.setItem(`preference:${name}`, JSON.stringify(value));
      return true;
    },
  },
);
