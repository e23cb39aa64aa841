export interface Forecast {
  readonly celsius: number;
  readonly rainChance: number;
}

const TIMEOUT_MS = 5_000;

export class ForecastClient {
  constructor(private readonly fetcher: (url: string, init: RequestInit) => Promise<Response>) {}

  async forStation(stationId: number): Promise<Forecast> {
    const response = await this.fetcher(`https://weather.example.com/stations/${stationId}`, {
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`station ${stationId}: HTTP ${response.status}`);
    const { celsius, rainChance } = await response.json();
    if (typeof celsius !== "number" || typeof rainChance !== "number") {
      throw new Error(`station ${stationId}: malformed forecast`);
    }
    return { celsius, rainChance };
  }
}
