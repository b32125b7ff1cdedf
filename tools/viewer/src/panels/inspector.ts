import type { Explanation } from "townsfolk-client";

import { byId, element, fill, setPressed } from "../dom.js";
import type { Point } from "../geometry.js";
import { poll, unlessDisconnected } from "../poll.js";
import { titleOf } from "../text.js";
import type { Town } from "../town.js";
import { toast } from "./notices.js";
import { NPC_PANELS } from "./npc_panels.js";

const REFRESH_MS = 250;
const SUGGESTIONS_MAX = 200;

/** The chosen NPC: who it is, and why it is there. */
export class Inspector {
  npc: Explanation | undefined;
  following = false;
  private readonly card = byId("inspector", HTMLElement);
  // Counts the choices, so that an answer about an earlier choice can be ignored.
  private choices = 0;

  constructor(
    private readonly town: Town,
    found: () => void,
  ) {
    const search = byId("search-text", HTMLInputElement);
    search.onfocus = () => this.suggestNames();
    byId("search", HTMLFormElement).onsubmit = (event) => {
      event.preventDefault();
      if (search.value.trim()) this.choose(search.value.trim(), found);
      search.blur();
    };
    byId("follow", HTMLButtonElement).onclick = () => this.follow(!this.following);
    byId("deselect", HTMLButtonElement).onclick = () => this.close();
    poll(
      REFRESH_MS,
      () => this.refresh(),
      (refusal) => {
        toast(refusal);
        this.close();
      },
    );
  }

  choose(nameOrId: string | number, found?: () => void): void {
    const choice = ++this.choices;
    this.town.client.explain(nameOrId).then((npc) => {
      if (choice !== this.choices) return;
      this.show(npc);
      this.follow(true);
      found?.();
    }, unlessDisconnected(toast));
  }

  follow(following: boolean): void {
    this.following = following;
    setPressed(byId("follow", HTMLElement), following);
  }

  close(): void {
    this.choices++;
    this.npc = undefined;
    this.card.hidden = true;
  }

  /** As it is drawn, or as the server last said if it is indoors or out of view. */
  position(tick: number): Point | undefined {
    if (!this.npc) return undefined;
    return (
      this.town.client.replica.findNpc(this.npc.npcId)?.track.position(tick) ?? this.npc.position
    );
  }

  private async refresh(): Promise<void> {
    const asked = this.npc;
    if (!asked) return;
    const npc = await this.town.client.explain(asked.npcId);
    if (this.npc === asked) this.show(npc);
  }

  private show(npc: Explanation): void {
    const { palette, client } = this.town;
    this.npc = npc;
    this.card.hidden = false;
    byId("npc-colour", HTMLElement).style.background = palette.of("role", npc.role);
    fill(byId("npc-name", HTMLElement), titleOf(npc.name, npc.role, npc.npcId));
    const about = [
      npc.role,
      `id ${npc.npcId}`,
      npc.home && `lives at ${npc.home}`,
      npc.indoors && "indoors",
    ];
    fill(byId("npc-about", HTMLElement), about.filter(Boolean).join(" · "));
    fill(byId("npc-status", HTMLElement), npc.status);
    const sections = NPC_PANELS.flatMap(({ title, show }) => {
      const content = show(npc, palette, client.replica.findNpc(npc.npcId), client);
      if (content.length === 0) return [];
      const section = element("section", "", element("h3", "", title), ...content);
      section.setAttribute("aria-label", title);
      return [section];
    });
    fill(byId("npc-panels", HTMLElement), ...sections);
  }

  private suggestNames(): void {
    const names = Array.from(this.town.client.replica.bodies(), (body) => body.name).filter(
      Boolean,
    );
    fill(
      byId("names", HTMLElement),
      ...names.slice(0, SUGGESTIONS_MAX).map((name) => new Option(name)),
    );
  }
}
